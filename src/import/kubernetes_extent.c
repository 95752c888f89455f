#include "import/kubernetes_extent.h"

#include "base/arena.h"
#include "import/kubernetes.h"
#include "inventory/pasted.h"

enum {
    START_SIZE = 400, // in which a document shows its first key and its kind
    LINE_START_SIZE = 24,
    LONGEST_KEY_LINE = 80,
    SHALLOW_INDENT = 4, // below which every line of kubectl's YAML is a key or an item
};

static bool starts_with_any(const char *text, const char *const *starts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (text_starts(text, starts[i]))
            return true;
    return false;
}

// The start of text that the source has not given yet, as pasted_clean() leaves it.
typedef struct {
    char text[START_SIZE + 1];
} Start;

static void copy_start(Start *start, const char *text, size_t most) {
    size_t size = 0;
    for (; size < most && text[size]; size++)
        start->text[size] = text[size];
    start->text[size] = '\0';
    pasted_clean(start->text);
}

// A thread may hold a Pod or a Deployment as well, and those are left to the books.
static bool is_of_another_kind(const char *start, const char *kind_key) {
    for (const char *key = strstr(start, kind_key); key; key = strstr(key + 1, kind_key)) {
        const char *kind = key + strlen(kind_key);
        kind += strspn(kind, " \"");
        if (text_starts(kind, "Node"))
            return false;
        if (!text_starts(kind, "List") && strlen(kind) > strlen("Node"))
            return true;
    }
    return false;
}

static const char *past_blanks(const char *text) {
    return text + strspn(text, BLANKS);
}

bool kubernetes_document_starts(const char *text) {
    static const char *const yaml_keys[] = {"apiVersion:", "items:", "kind:"};
    static const char *const json_keys[] = {"\"apiVersion\"", "\"items\"", "\"kind\"",
                                            "\"metadata\""};
    Start start;
    copy_start(&start, text, LINE_START_SIZE);
    bool is_yaml = starts_with_any(start.text, yaml_keys, COUNT_OF(yaml_keys));
    if (!is_yaml && start.text[strspn(start.text, " \t")] != '{')
        return false;
    copy_start(&start, text, START_SIZE);
    if (is_yaml)
        return !is_of_another_kind(start.text, "kind:");
    const char *first_key = past_blanks(strchr(start.text, '{') + 1);
    return starts_with_any(first_key, json_keys, COUNT_OF(json_keys)) &&
           !is_of_another_kind(start.text, "\"kind\":");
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
    static const char *const top_keys[] = {
        "apiVersion:", "items:", "kind:", "metadata:", "spec:", "status:"};
    const char *text = line + strspn(line, " ");
    if (text - line >= SHALLOW_INDENT || is_one_of(*text, "\n#"))
        return true;
    bool is_item = *text == '-' && text[1] == ' ';
    if (text != line)
        return is_item || is_key_line(text);
    if (is_item)
        return starts_with_any(past_blanks(text + 1), top_keys, COUNT_OF(top_keys));
    return starts_with_any(text, top_keys, COUNT_OF(top_keys));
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

static bool skip_line(Source *source, Buffer *out) {
    source_skip(source, strcspn(source_peek(source), "\n") + 1);
    buffer_add_char(out, '\n');
    return true;
}

// YAML ends before the first line that kubectl would not write, or where a second document starts.
static bool filter_yaml(Source *source, void *context, Buffer *out) {
    YamlExtent *yaml = context;
    if (source_line_number(source) != yaml->judged_line) {
        Start start;
        copy_start(&start, source_peek(source), LONGEST_KEY_LINE);
        const char *line = start.text;
        if (is_elision(line))
            return skip_line(source, out);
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

Source *kubernetes_extent_of(Source *source) {
    Start start;
    copy_start(&start, source_peek(source), LINE_START_SIZE);
    if (*past_blanks(start.text) == '{')
        return source_filtered(source, filter_json, arena_alloc(sizeof(JsonExtent)));
    return source_filtered(source, filter_yaml, arena_alloc(sizeof(YamlExtent)));
}
