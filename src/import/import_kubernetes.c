// Reads `kubectl get nodes` as a stream: a dump can be far larger than what it says about GPUs.
#include "import/importers.h"
#include "import/kubernetes_node.h"
#include "inventory/yaml_events.h"

#include <stdio.h>

#define USE_KUBECTL "use: kubectl get nodes -o json"

enum { LONGEST_KEY = 320 };

typedef char Key[LONGEST_KEY];

// Moves to the next value of the mapping being read, and copies its key.
static bool next_value(YamlEvents *events, Key key) {
    if (!yaml_events_next_inside(events))
        return false;
    const char *text = yaml_events_scalar(events);
    snprintf(key, LONGEST_KEY, "%s", text ? text : "");
    yaml_events_skip(events);
    if (yaml_events_next(events) && events->event.type == YAML_ALIAS_EVENT)
        yaml_events_fail(events, "kubectl writes no YAML aliases, and they are not followed here",
                         USE_KUBECTL);
    return !events->failed;
}

static bool at_mapping(const YamlEvents *events) {
    return events->event.type == YAML_MAPPING_START_EVENT;
}

typedef void (*PairReader)(KubernetesNode *node, const char *key, const char *value);

static void read_pairs(YamlEvents *events, KubernetesNode *node, PairReader read) {
    for (Key key; next_value(events, key); yaml_events_skip(events))
        if (yaml_events_scalar(events))
            read(node, key, yaml_events_scalar(events));
}

// Reads `metadata` or `status`.
static void read_section(YamlEvents *events, KubernetesNode *node, bool is_metadata) {
    for (Key key; next_value(events, key); yaml_events_skip(events)) {
        if (is_metadata && text_equal(key, "name") && yaml_events_scalar(events))
            node->name = text_copy(yaml_events_scalar(events));
        else if (at_mapping(events) && text_equal(key, is_metadata ? "labels" : "capacity"))
            read_pairs(events, node,
                       is_metadata ? kubernetes_node_label : kubernetes_node_resource);
    }
}

// Reads a Node, or a List of them.
// NOLINTNEXTLINE(misc-no-recursion): at most YAML_DEEPEST deep
static void read_object(Survey *survey, YamlEvents *events) {
    KubernetesNode node = {.place = yaml_events_place(events)};
    bool is_list = false;
    if (!at_mapping(events)) {
        yaml_events_fail(events, "expected a Kubernetes node here", USE_KUBECTL);
        return;
    }
    for (Key key; next_value(events, key); yaml_events_skip(events)) {
        const char *value = yaml_events_scalar(events);
        if (text_equal(key, "kind") && value && !text_is_among(value, "Node NodeList List")) {
            yaml_events_fail(events, text_format("this is a %s, not a Node", text_excerpt(value)),
                             USE_KUBECTL);
        } else if (at_mapping(events) && text_is_among(key, "metadata status")) {
            read_section(events, &node, text_equal(key, "metadata"));
        } else if (text_equal(key, "items") && events->event.type == YAML_SEQUENCE_START_EVENT) {
            is_list = true;
            while (!survey_abandoned(survey) && yaml_events_next_inside(events))
                read_object(survey, events);
        }
    }
    if (is_list || events->failed)
        return;
    if (node.name)
        kubernetes_node_add(survey, &node);
    else
        diag_bad_input(survey->diags, node.place,
                       "this is not a Kubernetes node: it has no metadata.name",
                       USE_KUBECTL "; for Slurm, use: " SINFO_COMMAND);
}

void import_kubernetes(Survey *survey, Source *source) {
    YamlEvents events;
    yaml_events_open(&events, source, survey->diags);
    while (!survey_abandoned(survey) && yaml_events_next(&events))
        if (events.event.type == YAML_DOCUMENT_START_EVENT && yaml_events_next(&events) &&
            !text_equal(yaml_events_scalar(&events), ""))
            read_object(survey, &events);
    yaml_events_close(&events);
}
