#include "core/inventory/yaml_tree.h"

#include "base/arena.h"
#include "base/map.h"
#include "core/inventory/yaml_events.h"

enum { MOST_YAML_NODES = 4000000, BYTES_TO_A_NODE = 64, FEW_KEYS = 16 };

typedef struct {
    YamlEvents events;
    Map anchors;
    size_t weight;
} YamlTreeReader;

static YamlNode *read_yaml_node(YamlTreeReader *reader);

// Aliases let a small file stand for a huge tree, so the limit is on the expanded size.
static void add_weight(YamlTreeReader *reader, size_t weight) {
    reader->weight += weight;
    if (reader->weight <= MOST_YAML_NODES)
        return;
    const char *message = text_format(
        "with its aliases expanded, the file has more than %d values, which is the limit",
        MOST_YAML_NODES);
    yaml_events_fail(&reader->events, message, NULL);
}

// A few keys are searched in place; a long mapping gets an index.
static bool add_if_new(YamlNode *mapping, Map *index, YamlEntry entry) {
    for (size_t i = 0; i < mapping->entries.count && i < FEW_KEYS; i++)
        if (text_equal(mapping->entries.items[i].key->text, entry.key->text))
            return false;
    if (map_get(index, entry.key->text))
        return false;
    if (mapping->entries.count >= FEW_KEYS)
        map_set(index, entry.key->text, mapping);
    VEC_PUSH(mapping->entries, entry);
    return true;
}

static void merge_into(YamlTreeReader *reader, YamlNode *mapping, Map *index,
                       const YamlNode *from) {
    if (from->kind != NODE_MAPPING) {
        diag_bad_input(reader->events.diags, from->place, "'<<' can only merge mappings",
                       "write `<<: *name`, where &name marks a mapping");
        return;
    }
    FOR_EACH (entry, from->entries)
        add_if_new(mapping, index, *entry);
}

// NOLINTNEXTLINE(misc-no-recursion): at most YAML_DEEPEST deep
static void read_yaml_mapping(YamlTreeReader *reader, YamlNode *mapping) {
    Map index = {0};
    VEC(YamlEntry) merges = {0};
    while (yaml_events_next_inside(&reader->events)) {
        const YamlNode *key = read_yaml_node(reader);
        if (!yaml_events_next(&reader->events))
            return;
        YamlEntry entry = {key, read_yaml_node(reader)};
        if (key->kind != NODE_SCALAR)
            diag_bad_input(reader->events.diags, key->place, "a key must be text", "quote it");
        else if (text_equal(key->text, "<<"))
            VEC_PUSH(merges, entry);
        else if (!add_if_new(mapping, &index, entry))
            diag_bad_input(reader->events.diags, key->place,
                           text_format("'%s' is given twice", text_excerpt(key->text)),
                           "keep one, or start a new list entry with '-'");
    }
    FOR_EACH (merge, merges) {
        if (merge->value->kind != NODE_SEQUENCE) {
            merge_into(reader, mapping, &index, merge->value);
            continue;
        }
        FOR_EACH (item, merge->value->entries)
            merge_into(reader, mapping, &index, item->value);
    }
}

static void read_yaml_scalar(YamlTreeReader *reader, YamlNode *node) {
    const yaml_event_t *event = &reader->events.event;
    node->text = text_copy(yaml_events_scalar(&reader->events));
    bool is_null = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                   (!*node->text || text_is_among(node->text, "~ null Null NULL"));
    if (!is_null)
        node->kind = NODE_SCALAR;
    add_weight(reader, event->data.scalar.length / BYTES_TO_A_NODE);
    if (strlen(node->text) != event->data.scalar.length)
        yaml_events_fail(&reader->events, "a value holds a NUL character", "remove it");
}

// NULL after an error.
static YamlNode *follow_alias(YamlTreeReader *reader) {
    const char *name = (const char *)reader->events.event.data.alias.anchor;
    YamlNode *node = map_get(&reader->anchors, name);
    if (node)
        add_weight(reader, node->weight);
    else
        yaml_events_fail(&reader->events, text_format("*%s refers to no finished anchor", name),
                         text_format("define &%s earlier, outside the value that uses it", name));
    return node;
}

static const char *anchor_of(const yaml_event_t *event) {
    const yaml_char_t *anchor = event->data.scalar.anchor;
    if (event->type == YAML_SEQUENCE_START_EVENT)
        anchor = event->data.sequence_start.anchor;
    else if (event->type == YAML_MAPPING_START_EVENT)
        anchor = event->data.mapping_start.anchor;
    return anchor ? text_copy((const char *)anchor) : NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): at most YAML_DEEPEST deep
static YamlNode *read_yaml_node(YamlTreeReader *reader) {
    YamlEvents *events = &reader->events;
    YamlNode *node = arena_alloc(sizeof *node);
    node->place = yaml_events_place(events);
    if (events->event.type == YAML_ALIAS_EVENT) {
        YamlNode *anchored = follow_alias(reader);
        if (anchored)
            return anchored;
        return node;
    }
    const char *anchor = anchor_of(&events->event);
    size_t weight_before = reader->weight;
    add_weight(reader, 1);
    if (events->event.type == YAML_SCALAR_EVENT) {
        read_yaml_scalar(reader, node);
    } else if (yaml_events_at_mapping(events)) {
        node->kind = NODE_MAPPING;
        read_yaml_mapping(reader, node);
    } else {
        node->kind = NODE_SEQUENCE;
        while (yaml_events_next_inside(events)) {
            YamlEntry item = {NULL, read_yaml_node(reader)};
            VEC_PUSH(node->entries, item);
        }
    }
    node->weight = reader->weight - weight_before;
    if (anchor)
        map_set(&reader->anchors, anchor, node);
    return node;
}

bool yaml_tree_read(Source *source, YamlDocuments *documents, Diagnostics *diags) {
    YamlTreeReader reader = {0};
    yaml_events_open(&reader.events, source, diags);
    while (yaml_events_next_document(&reader.events)) {
        const YamlNode *root = read_yaml_node(&reader);
        VEC_PUSH(*documents, *root);
    }
    yaml_events_close(&reader.events);
    return !reader.events.failed;
}

const YamlNode *yaml_get(const YamlNode *mapping, const char *key) {
    if (!mapping || mapping->kind != NODE_MAPPING)
        return NULL;
    // JSON may repeat a key, and then the last one holds.
    const YamlNode *value = NULL;
    FOR_EACH (entry, mapping->entries)
        if (text_equal(entry->key->text, key))
            value = entry->value;
    return value;
}

const char *yaml_get_text(const YamlNode *mapping, const char *key) {
    const YamlNode *value = yaml_get(mapping, key);
    if (!value || value->kind != NODE_SCALAR)
        return NULL;
    return value->text;
}
