// What every Slurm format says about a node.
#pragma once

#include "commands/import/readers.h"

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

// Slurm's generic resources: gpu:v100:2(S:0),gpu:t4:2(S:1),tmp:800G

typedef struct {
    Cards cards;
    const char *sign; // an entry that implies a GPU, such as mps:100; optional
    bool lacks_count; // a GPU's entry has none, which Slurm's own output seldom omits
} Gres;

// Returns false for a malformed list.
bool gres_parse(const char *text, Gres *gres);
// Whether the text is a list of resources with a GPU among them, well-formed or not.
bool gres_has_gpu(const char *text);
// Whether it is "(null)", or a list of resources of any kind.
bool gres_is_list(const char *text);
