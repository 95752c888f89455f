// What every Slurm format says about a node.
#pragma once

#include "commands/import/survey.h"

// Any field but the place may be NULL.
typedef struct {
    const char *hosts;
    const char *gres;
    const char *features;
    const char *partitions;
    const char *cpu;
    const char *resources; // scontrol's CfgTRES, which is only a sign of a GPU
    const char *place;
} SlurmNode;

void slurm_node_add(Survey *survey, const SlurmNode *record);
// The words of a list of features or partitions.
Strings slurm_list(const char *text);
// Tags the node, and takes a partition such as "gpu" or "a100" for a sign of one.
void slurm_node_join_partition(SurveyNode *node, const char *partition);
