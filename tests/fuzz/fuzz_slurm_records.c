#include "harness_import.h"

void fuzz_one(const uint8_t *bytes, size_t size) {
    fuzz_import(bytes, size, import_slurm_records);
}
