// What every Slurm format says about a node.
#pragma once

#include "import/survey.h"

// Any field but the hosts may be NULL.
typedef struct {
    const char *hosts, *gres, *features, *partitions, *cpu;
    const char *place;
} SlurmNode;

void slurm_node_add(Survey *survey, const SlurmNode *record);
