// Reads what kubectl says about nodes, but for its tables.
#include "base/arena.h"
#include "commands/import/import.h"
#include "commands/import/kubernetes/node.h"
#include "commands/import/readers.h"
#include "core/inventory/source.h"
#include "core/inventory/yaml_events.h"

#define USE_KUBECTL "use: " KUBECTL_COMMAND

// Where kubectl's JSON or YAML ends, when other text follows it.

enum {
    START_SIZE = 400, // in which a document shows its first key and its kind
    LINE_START_SIZE = 24,
    LONGEST_KEY_LINE = 80,
    SHALLOW_INDENT = 4, // below which every line of kubectl's YAML is a key or an item
};

// `keys` are parted by blanks.
static bool starts_with_a_key(const char *text, char end_of_key, const char *keys) {
    char key[LINE_START_SIZE] = "";
    size_t size = (size_t)(text_find_or_end(text, end_of_key) - text);
    if (size >= sizeof key || !text[size])
        return false;
    memcpy(key, text, size);
    return !strchr(key, ' ') && text_is_among(key, keys);
}

// The start of text that the source has not given yet, as pasted_clean() leaves it.
typedef struct {
    char text[START_SIZE + 1];
} DocumentStart;

static void copy_start(DocumentStart *start, const char *text, size_t most) {
    size_t size = 0;
    for (; size < most && text[size]; size++)
        start->text[size] = text[size];
    start->text[size] = '\0';
    pasted_clean(start->text);
}

// A thread may hold a Pod or a Deployment as well, and those stay unused.
static bool is_of_another_kind(const char *start, const char *kind_key) {
    for (const char *key = strstr(start, kind_key); key; key = strstr(key + 1, kind_key)) {
        const char *kind = key + strlen(kind_key);
        kind += strspn(kind, " \"");
        if (text_starts(kind, "Node") && !is_letter(kind[strlen("Node")]))
            return false;
        bool is_list = text_starts(kind, "List") || text_starts(kind, "NodeList");
        if (!is_list && strlen(kind) > strlen("Node"))
            return true;
    }
    return false;
}

static const char *past_blanks(const char *text) {
    return text + strspn(text, BLANKS);
}

bool document_is_json_with_key(const char *text, const char *keys) {
    DocumentStart start;
    copy_start(&start, text, LINE_START_SIZE);
    if (start.text[strspn(start.text, " \t")] != '{')
        return false;
    copy_start(&start, text, START_SIZE);
    const char *key = past_blanks(strchr(start.text, '{') + 1);
    return *key == '"' && starts_with_a_key(key + 1, '"', keys);
}

bool kubernetes_document_starts(const char *text) {
    DocumentStart start;
    copy_start(&start, text, LINE_START_SIZE);
    bool is_yaml = starts_with_a_key(start.text, ':', "apiVersion items kind");
    if (!is_yaml && !document_is_json_with_key(text, "apiVersion items kind metadata"))
        return false;
    copy_start(&start, text, START_SIZE);
    // Nodes are of the version v1, and other objects of one such as karpenter.sh/v1.
    if (text_starts(start.text, "apiVersion:") &&
        strcspn(start.text, "/") < strcspn(start.text, "\n"))
        return false;
    return !is_of_another_kind(start.text, is_yaml ? "kind:" : "\"kind\":");
}

typedef struct {
    size_t depth;
    bool in_string;
    bool after_backslash;
    bool has_ended;
} JsonExtent;

static void follow_json(JsonExtent *json, const char *text) {
    while (*text && !json->has_ended) {
        if (json->after_backslash) {
            json->after_backslash = false;
            text++;
            continue;
        }
        text += strcspn(text, "\"\\{}");
        if (*text == '"') {
            json->in_string = !json->in_string;
        } else if (*text == '\\') {
            json->after_backslash = true;
        } else if (*text == '{' && !json->in_string) {
            json->depth++;
        } else if (*text == '}' && !json->in_string) {
            json->depth--;
            json->has_ended = json->depth == 0;
        }
        text += *text != '\0';
    }
}

// JSON ends with the line of the brace that closes it.
static bool filter_json(Source *source, void *context, Buffer *out) {
    JsonExtent *json = context;
    size_t offset = out->size;
    if (json->has_ended || !pasted_take_piece(source, out))
        return false;
    follow_json(json, out->data + offset);
    return true;
}

static bool is_key_line(const char *text) {
    size_t size = 0;
    while (is_alphanumeric(text[size]) || is_one_of(text[size], "._/-\"'"))
        size++;
    return size && text[size] == ':';
}

static bool belongs_to_yaml(const char *line) {
    const char *text = line + strspn(line, " ");
    if (text - line >= SHALLOW_INDENT || is_one_of(*text, "\n#"))
        return true;
    bool is_item = *text == '-' && text[1] == ' ';
    if (text != line)
        return is_item || is_key_line(text);
    return starts_with_a_key(is_item ? past_blanks(text + 1) : text, ':',
                             "apiVersion items kind metadata spec status");
}

typedef struct {
    size_t judged_line; // the number of the last line whose start was judged
    size_t deepest;     // indentation that the next line may have
    bool has_version;
} YamlExtent;

// Near the margin, kubectl never goes on with a value on the next line.
static size_t deepest_after(const char *line, size_t deepest_before) {
    size_t indentation = strspn(line, " ");
    const char *text = line + indentation;
    if (is_one_of(*text, "\n#"))
        return deepest_before;
    const char *value = text + strcspn(text, ":\n");
    bool has_value = text_starts(value, ": ") && !is_one_of(value[strspn(value, ": ")], "\n|>");
    if (indentation < SHALLOW_INDENT && *text != '-' && has_value)
        return indentation;
    return SIZE_MAX;
}

// People put "..." where they have left lines out.
static bool is_elision(const char *line) {
    const char *rest = text_after(line + strspn(line, " "), "...");
    return rest && rest[strspn(rest, " ")] == '\n';
}

// YAML ends before the first line that kubectl would not write, or where a second document starts.
static bool filter_yaml(Source *source, void *context, Buffer *out) {
    YamlExtent *yaml = context;
    if (source_line_number(source) != yaml->judged_line) {
        DocumentStart start;
        copy_start(&start, source_peek(source), LONGEST_KEY_LINE);
        const char *line = start.text;
        if (is_elision(line)) {
            source_skip(source, strcspn(source_peek(source), "\n") + 1);
            buffer_add_char(out, '\n');
            return true;
        }
        bool states_version = text_starts(line, "apiVersion:");
        if (!belongs_to_yaml(line) || (states_version && yaml->has_version))
            return false;
        size_t indentation = strspn(line, " ");
        if (indentation > yaml->deepest && line[indentation] != '\n')
            return false;
        yaml->deepest = deepest_after(line, yaml->deepest);
        if (states_version)
            yaml->has_version = true;
        yaml->judged_line = source_line_number(source);
    }
    return pasted_take_piece(source, out);
}

Source *document_extent_of(Source *source) {
    DocumentStart start;
    copy_start(&start, source_peek(source), LINE_START_SIZE);
    if (*past_blanks(start.text) == '{')
        return source_filtered(source, filter_json, arena_alloc(sizeof(JsonExtent)));
    return source_filtered(source, filter_yaml, arena_alloc(sizeof(YamlExtent)));
}

typedef struct {
    Survey *survey;
    YamlEvents events;
    Buffer key; // of the value at hand
} DocumentReader;

typedef void (*PairReader)(KubernetesNode *node, const char *key, const char *value);

static bool next_value(DocumentReader *reader) {
    YamlEvents *events = &reader->events;
    if (yaml_events_next_value(events, &reader->key) && events->event.type == YAML_ALIAS_EVENT)
        yaml_events_fail(events, "kubectl writes no YAML aliases, and they are not followed here",
                         USE_KUBECTL);
    return !events->failed && events->event.type != YAML_MAPPING_END_EVENT;
}

static bool at_key(const DocumentReader *reader, const char *key) {
    return text_equal(buffer_text(&reader->key), key);
}

static bool at_mapping_called(const DocumentReader *reader, const char *key) {
    return yaml_events_at_mapping(&reader->events) && at_key(reader, key);
}

static void read_pairs(DocumentReader *reader, KubernetesNode *node, PairReader read) {
    for (; next_value(reader); yaml_events_skip(&reader->events)) {
        const char *value = yaml_events_scalar(&reader->events);
        if (value)
            read(node, buffer_text(&reader->key), value);
    }
}

static void read_metadata(DocumentReader *reader, KubernetesNode *node) {
    for (; next_value(reader); yaml_events_skip(&reader->events)) {
        const char *value = yaml_events_scalar(&reader->events);
        if (value && at_key(reader, "name"))
            node->name = text_copy(value);
        else if (at_mapping_called(reader, "labels"))
            read_pairs(reader, node, kubernetes_node_label);
    }
}

static void read_status(DocumentReader *reader, KubernetesNode *node) {
    for (; next_value(reader); yaml_events_skip(&reader->events))
        if (at_mapping_called(reader, "capacity") || at_mapping_called(reader, "allocatable"))
            read_pairs(reader, node, kubernetes_node_resource);
}

// Reads a Node, or a List of them.
// NOLINTNEXTLINE(misc-no-recursion): at most YAML_DEEPEST deep
static void read_object(DocumentReader *reader) {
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
    DocumentReader reader = {.survey = survey};
    survey->view++;
    yaml_events_open(&reader.events, document_extent_of(source), survey->diags);
    while (!survey_abandoned(survey) && yaml_events_next_document(&reader.events))
        read_object(&reader);
    yaml_events_close(&reader.events);
    return !reader.events.failed;
}

// Reads `kubectl describe node`, whose sections start at the margin and go on indented, and the
// labels that people cut out of it.

#define SECTIONS                                                                                   \
    "Roles Labels Annotations CreationTimestamp Taints Unschedulable Lease Conditions Addresses "  \
    "Capacity Allocatable System PodCIDR PodCIDRs ProviderID ExternalID Non-terminated Allocated " \
    "Events"

static size_t indentation_at(const Input *input, size_t index) {
    return (size_t)(input_text(input, index) - input->lines[index].text);
}

static const char *past_key(const char *text) {
    return text_trim(text_or(text_past(text, ":"), ""));
}

static void read_label(KubernetesNode *node, const char *text) {
    const char *value = text_past(text, "=");
    if (value)
        kubernetes_node_label(node, text_until(text, "="), text_trim(value));
}

// An indented line of some other report must not pass for a part of the last section.
static bool fits_section(const char *section, const char *text) {
    if (text_equal(section, "Labels"))
        return strcspn(text, BLANKS) >= strlen(text_trim(text));
    if (text_is_among(section, "Capacity Allocatable"))
        return strcspn(text, ":") < strcspn(text, BLANKS);
    if (text_equal(section, "Events"))
        return text_is_among(text_until(text, BLANKS), "Type ---- Normal Warning");
    return true;
}

static size_t read_whole_description(Input *input, size_t first) {
    if (!text_starts(input_text(input, first), "Name:"))
        return first;
    size_t index = input_skip_blanks(input, first + 1);
    // A Pod's name is followed by its namespace.
    if (!text_starts(input_text(input, index), "Roles:") &&
        !text_starts(input_text(input, index), "Labels:"))
        return first;
    KubernetesNode node = {.name = past_key(input_text(input, first)),
                           .place = input_place(input, first)};
    const char *section = "";
    size_t end = index;
    for (; index < input->count; index = input_skip_blanks(input, index + 1)) {
        const char *text = input_text(input, index);
        if (indentation_at(input, index) <= indentation_at(input, first) &&
            !text_equal(text, "...")) {
            section = text_until(text, ": ");
            if (!text_is_among(section, SECTIONS) || !strchr(text, ':'))
                break;
            text = past_key(text);
        } else if (!text_equal(text, "...") && !fits_section(section, text)) {
            break;
        }
        if (text_equal(section, "Labels"))
            read_label(&node, text);
        else if (text_is_among(section, "Capacity Allocatable"))
            kubernetes_node_resource(&node, text_until(text, ":"), past_key(text));
        end = index + 1;
    }
    input_mark_used(input, first, end);
    kubernetes_node_add(input->survey, &node);
    return end;
}

// Reads `key=value`, `key: value`, and jq's `"key": "value",`.
static bool split_label(const char *text, const char **key, const char **value) {
    size_t size = strcspn(text, "=: ");
    if (!memchr(text, '/', size) || !is_one_of(text[size], "=:"))
        return false;
    Strings keys = text_words(text_slice(text, size), "\"");
    Strings values = text_words(text + size + 1, "\", ");
    if (keys.count != 1 || values.count > 1)
        return false;
    *key = keys.items[0];
    *value = strings_join(values, "");
    return true;
}

// The excerpt ends where a label that each node has only once comes again.
static size_t read_excerpt(Input *input, size_t first) {
    KubernetesNode node = {.place = input_place(input, first)};
    Map seen = {0};
    size_t end = first;
    for (size_t index = first; index < input->count; index = input_skip_blanks(input, index + 1)) {
        const char *text = input_text(input, index);
        if (text_is_among(text_trim(text), "... Capacity: Allocatable:"))
            continue;
        const char *key;
        const char *value;
        if (!split_label(text, &key, &value) || map_get(&seen, key))
            break;
        if (text_starts(key, "nvidia.com/gpu.") && !text_ends(key, ".shared"))
            map_set(&seen, key, &node);
        kubernetes_node_label(&node, key, value);
        if (text_equal(key, "nvidia.com/gpu"))
            kubernetes_node_resource(&node, key, value);
        end = index + 1;
    }
    // A pod's limits and a pool's template have such keys too, but do not describe the card.
    if (map_get(&seen, "nvidia.com/gpu.product") || map_get(&seen, "nvidia.com/gpu.family") ||
        map_get(&seen, "nvidia.com/gpu.compute.major")) {
        input_mark_used(input, first, end);
        kubernetes_node_add(input->survey, &node);
    }
    return end;
}

size_t kubernetes_description_read(Input *input, size_t first) {
    const char *text = input_text(input, first);
    if (text_starts(text + (*text == '"'), "nvidia.com/"))
        return read_excerpt(input, first);
    return read_whole_description(input, first);
}
