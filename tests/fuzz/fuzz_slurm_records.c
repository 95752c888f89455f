#include "harness_import.h"

#include "commands/import/slurm/slurm.h"

static size_t read_conf(Input *input, size_t first) {
    SlurmConf *conf = slurm_conf_start(input);
    size_t index = first;
    while (index < input->count && !survey_abandoned(input->survey))
        index = size_max(slurm_conf_read(conf, index), index + 1);
    slurm_conf_finish(conf);
    return input->count;
}

void fuzz_one(const uint8_t *bytes, size_t size) {
    if (slurm_json_starts(text_slice((const char *)bytes, size)))
        fuzz_import(bytes, size);
    fuzz_block_reader(bytes, size, scontrol_read);
    fuzz_block_reader(bytes, size, read_conf);
}
