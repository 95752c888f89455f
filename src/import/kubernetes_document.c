#include "import/kubernetes.h"

#include "import/import.h"
#include "import/kubernetes_extent.h"
#include "import/kubernetes_node.h"
#include "inventory/yaml_events.h"

#define USE_KUBECTL "use: " KUBECTL_COMMAND

typedef struct {
    Survey *survey;
    YamlEvents events;
    Buffer key; // of the value at hand
} Reader;

typedef void (*PairReader)(KubernetesNode *node, const char *key, const char *value);

static bool next_value(Reader *reader) {
    YamlEvents *events = &reader->events;
    if (yaml_events_next_value(events, &reader->key) && events->event.type == YAML_ALIAS_EVENT)
        yaml_events_fail(events, "kubectl writes no YAML aliases, and they are not followed here",
                         USE_KUBECTL);
    return !events->failed && events->event.type != YAML_MAPPING_END_EVENT;
}

static bool at_key(const Reader *reader, const char *key) {
    return text_equal(buffer_text(&reader->key), key);
}

static bool at_mapping_called(const Reader *reader, const char *key) {
    return yaml_events_at_mapping(&reader->events) && at_key(reader, key);
}

static void read_pairs(Reader *reader, KubernetesNode *node, PairReader read) {
    for (; next_value(reader); yaml_events_skip(&reader->events)) {
        const char *value = yaml_events_scalar(&reader->events);
        if (value)
            read(node, buffer_text(&reader->key), value);
    }
}

static void read_metadata(Reader *reader, KubernetesNode *node) {
    for (; next_value(reader); yaml_events_skip(&reader->events)) {
        const char *value = yaml_events_scalar(&reader->events);
        if (value && at_key(reader, "name"))
            node->name = text_copy(value);
        else if (at_mapping_called(reader, "labels"))
            read_pairs(reader, node, kubernetes_node_label);
    }
}

static void read_status(Reader *reader, KubernetesNode *node) {
    for (; next_value(reader); yaml_events_skip(&reader->events))
        if (at_mapping_called(reader, "capacity") || at_mapping_called(reader, "allocatable"))
            read_pairs(reader, node, kubernetes_node_resource);
}

// Reads a Node, or a List of them.
// NOLINTNEXTLINE(misc-no-recursion): at most YAML_DEEPEST deep
static void read_object(Reader *reader) {
    YamlEvents *events = &reader->events;
    KubernetesNode node = {.place = yaml_events_place(events)};
    bool is_list = false;
    if (!yaml_events_at_mapping(events)) {
        yaml_events_fail(events, "expected a Kubernetes node here", USE_KUBECTL);
        return;
    }
    for (; next_value(reader); yaml_events_skip(events)) {
        const char *value = yaml_events_scalar(events);
        if (value && at_key(reader, "kind")) {
            if (text_is_among(value, "List NodeList"))
                is_list = true;
            else if (!text_equal(value, "Node"))
                yaml_events_fail(events,
                                 text_format("this is a %s, not a Node", text_excerpt(value)),
                                 USE_KUBECTL);
        } else if (at_mapping_called(reader, "metadata")) {
            read_metadata(reader, &node);
        } else if (at_mapping_called(reader, "status")) {
            read_status(reader, &node);
        } else if (at_key(reader, "items") && yaml_events_at_sequence(events)) {
            is_list = true;
            while (!survey_abandoned(reader->survey) && yaml_events_next_inside(events))
                read_object(reader);
        }
    }
    if (is_list || events->failed)
        return;
    if (node.name)
        kubernetes_node_add(reader->survey, &node);
    else
        diag_bad_input(reader->survey->diags, node.place,
                       "this is not a Kubernetes node: it has no metadata.name", USE_KUBECTL);
}

bool kubernetes_document_read(Survey *survey, Source *source) {
    Reader reader = {.survey = survey};
    survey->view++;
    yaml_events_open(&reader.events, kubernetes_extent_of(source), survey->diags);
    while (!survey_abandoned(survey) && yaml_events_next_document(&reader.events))
        read_object(&reader);
    yaml_events_close(&reader.events);
    return !reader.events.failed;
}
