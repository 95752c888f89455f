// Reads `kubectl describe node`, whose sections start at the margin and go on indented, and the
// labels that people cut out of it.
#include "import/kubernetes.h"

#include "import/kubernetes_node.h"

#define SECTIONS                                                                                   \
    "Roles Labels Annotations CreationTimestamp Taints Unschedulable Lease Conditions Addresses "  \
    "Capacity Allocatable System PodCIDR PodCIDRs ProviderID ExternalID Non-terminated Allocated " \
    "Events"

static size_t indentation(const Input *input, size_t index) {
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
        if (indentation(input, index) <= indentation(input, first) && !text_equal(text, "...")) {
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
    // A pod's limits have the same keys, so without a label they are left to the books.
    if (seen.count) {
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
