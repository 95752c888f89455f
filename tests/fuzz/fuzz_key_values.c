#include "harness_import.h"

#include "commands/import/readers.h"

void fuzz_one(const uint8_t *bytes, size_t size) {
    fuzz_block_reader(bytes, size, key_values_read);
    fuzz_block_reader(bytes, size, smi_table_read);
}
