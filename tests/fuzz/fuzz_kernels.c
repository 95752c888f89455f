// The readers of cubins and PTX, without a container whose lengths a change would break.
#include "harness.h"
#include "read/binary/fatbin/code_facts.h"
#include "read/binary/kernels/names.h"
#include "read/binary/kernels/table.h"

enum { OLD_CUBIN, NEW_CUBIN, PTX, COLUMNS };

static void try_start(const uint8_t *bytes, size_t size) {
    CubinStart at_once = {0};
    CubinStart in_halves = {0};
    cubin_start_read(&at_once, bytes, size, PART_REST);
    cubin_start_read(&in_halves, bytes, size / 2, PART_REST);
    cubin_start_read(&in_halves, bytes, size, PART_REST);
    REQUIRE(at_once.at == in_halves.at && at_once.functions.count == in_halves.functions.count);
    FOR_EACH (name, at_once.functions)
        REQUIRE(memchr(bytes + *name, 0, size - *name));
    FOR_EACH (name, at_once.long_kernels)
        REQUIRE(memchr(bytes + *name, 0, size - *name));
}

void fuzz_one(const uint8_t *bytes, size_t size) {
    Blob code = blob_in_memory(bytes, size);
    KernelTable table = {.columns = COLUMNS};
    kernel_table_add_cubin(&table, OLD_CUBIN, code, (Capability){6, 1});
    kernel_table_add_cubin(&table, NEW_CUBIN, code, (Capability){9, 0});
    kernel_table_add_ptx(&table, PTX, code);
    FOR_EACH (row, table.rows) {
        REQUIRE(strlen(row->name) < size);
        REQUIRE((row->bodies[OLD_CUBIN] == BODY_ABSENT) == (row->bodies[NEW_CUBIN] == BODY_ABSENT));
    }
    try_start(bytes, size);
    REQUIRE(!strchr(demangle(text_slice((const char *)bytes, size)), '\n'));
}
