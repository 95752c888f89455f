#include "harness_import.h"

#include "commands/import/readers.h"

void fuzz_one(const uint8_t *bytes, size_t size) {
    if (slurm_json_starts(text_slice((const char *)bytes, size)))
        fuzz_import(bytes, size);
    fuzz_block_reader(bytes, size, scontrol_read);
    fuzz_block_reader(bytes, size, slurm_conf_read);
}
