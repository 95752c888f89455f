// The readers of cubins and PTX, without a container whose lengths a change would break.
#include "binary/kernel_table.h"
#include "harness.h"

enum { OLD_CUBIN, NEW_CUBIN, PTX, COLUMNS };

void fuzz_one(const uint8_t *bytes, size_t size) {
    Blob code = blob_in_memory(bytes, size);
    KernelTable table = {.columns = COLUMNS};
    kernel_table_add_cubin(&table, OLD_CUBIN, code, (Capability){6, 1});
    kernel_table_add_cubin(&table, NEW_CUBIN, code, (Capability){9, 0});
    kernel_table_add_ptx(&table, PTX, code);
    FOR_EACH (row, table.rows) {
        REQUIRE(strlen(row->name) < size);
        REQUIRE((row->bodies[OLD_CUBIN] == BODY_ABSENT) == (row->bodies[NEW_CUBIN] == BODY_ABSENT));
        for (size_t column = 0; column < COLUMNS; column++)
            REQUIRE(row->bodies[column] <= BODY_UNKNOWN);
    }
    Strings names;
    if (cubin_function_names(bytes, size, &names))
        FOR_EACH (name, names)
            REQUIRE(strlen(*name) < size);
}
