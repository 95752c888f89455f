#include "harness_import.h"

#include "commands/import/readers.h"

void fuzz_one(const uint8_t *bytes, size_t size) {
    fuzz_block_reader(bytes, size, headed_table_read);
    fuzz_block_reader(bytes, size, markup_table_read);
    fuzz_block_reader(bytes, size, bare_rows_read);
    fuzz_block_reader(bytes, size, condor_rows_read);
}
