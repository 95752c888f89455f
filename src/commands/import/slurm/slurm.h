// Slurm's records of Key=value pairs.
#pragma once

#include "commands/import/input.h"

// The BlockReader of `scontrol show node`.
size_t scontrol_read(Input *input, size_t first);

// slurm.conf and gres.conf, whose defaults and node sets hold to the end of the input.
typedef struct SlurmConf SlurmConf;

SlurmConf *slurm_conf_start(Input *input);
// Reads one statement, with the file that it includes. Returns as a BlockReader.
size_t slurm_conf_read(SlurmConf *conf, size_t first);
// Tags the nodes with their partitions.
void slurm_conf_finish(SlurmConf *conf);
