#include "harness_import.h"

#include "commands/import/reports/key_values.h"

static size_t read_reports(Input *input, size_t first) {
    KeyValues *reader = key_values_start(input);
    for (size_t index = first; index < input->count; index++)
        key_values_read(reader, index);
    key_values_end_report(reader);
    return input->count;
}

void fuzz_one(const uint8_t *bytes, size_t size) {
    fuzz_block_reader(bytes, size, read_reports);
    fuzz_block_reader(bytes, size, smi_table_read);
}
