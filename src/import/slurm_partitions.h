// The partitions of a slurm.conf, which may name nodes and node sets that are defined after them.
#pragma once

#include "import/slurm_node.h"
#include "import/slurm_statement.h"

typedef struct {
    const char *name;
    const char *hosts;   // optional for a node set
    const char *feature; // of a node set; optional
    const char *place;
} NodeGroup;

typedef struct {
    VEC(SlurmNode) nodes;
    VEC(NodeGroup) partitions;
    Map node_sets;
    const char *default_hosts;
} Partitions;

void partitions_add(Partitions *all, const Statement *statement, const char *place);
void partitions_add_node_set(Partitions *all, const Statement *statement, const char *place);
// Tags each node with its partitions.
void partitions_apply(const Partitions *all, Survey *survey);
