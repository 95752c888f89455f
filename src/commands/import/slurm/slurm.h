// Slurm's records of nodes: as Key=value pairs, and as JSON.
#pragma once

#include "commands/import/input.h"

// The BlockReader of `scontrol show node`.
size_t scontrol_read(Input *input, size_t first);

// Whether the JSON of `sinfo --json`, `scontrol show nodes --json` or slurmrestd starts at this
// text, which starts a line.
bool slurm_json_starts(const char *text);
// Reads it as a stream, and leaves the source at the line after it. Returns false after an error.
bool slurm_json_read(Survey *survey, Source *source);

// slurm.conf and gres.conf, whose defaults and node sets hold to the end of the input.
typedef struct SlurmConf SlurmConf;

SlurmConf *slurm_conf_start(Input *input);
// Reads one statement, with the file that it includes. Returns as a BlockReader.
size_t slurm_conf_read(SlurmConf *conf, size_t first);
// Tags the nodes with their partitions.
void slurm_conf_finish(SlurmConf *conf);
