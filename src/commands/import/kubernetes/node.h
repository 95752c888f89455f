// From the labels and resources of one Kubernetes node to its cards.
#pragma once

#include "commands/import/survey.h"

enum { KUBERNETES_LABEL_SLOTS = 40 };

// Only what is needed is kept, so that a large dump takes little memory.
typedef struct {
    const char *name; // NULL in a table without that column
    const char *place;
    const char *labels[KUBERNETES_LABEL_SLOTS];
    Strings other_models; // from the labels of MIG slices, and from resources named after a model
    Strings clues;        // the values of a site's own labels about GPUs
    const char *sign;     // what else suggests a GPU, as a clause; optional
    bool has_nvidia_device;
    int gpu_capacity;
    const char *foreign_resource;
} KubernetesNode;

// Neither keeps the strings that it is given.
void kubernetes_node_label(KubernetesNode *node, const char *key, const char *value);
void kubernetes_node_resource(KubernetesNode *node, const char *key, const char *value);
void kubernetes_node_add(Survey *survey, const KubernetesNode *described);
