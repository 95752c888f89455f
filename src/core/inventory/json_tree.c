// Reads JSON that is in memory into the tree of yaml_tree.h. libyaml will not do for it, since it
// refuses some valid JSON, such as a key of more than 1,024 characters.
#include "base/arena.h"
#include "core/inventory/yaml_tree.h"
#include "os/bytes.h"

enum { JSON_DEEPEST = 1000, JSON_ESCAPE_DIGITS = 4, JSON_ESCAPE_BASE = 16 };

typedef struct {
    const char *name;
    const char *at;
    const char *problem; // NULL while there is none
    int depth;
} JsonParser;

static const YamlNode *parse_json_value(JsonParser *parser);

// Keeps the first problem, and returns false for the caller to pass on.
static bool json_fails(JsonParser *parser, const char *problem) {
    parser->problem = text_or(parser->problem, problem);
    return false;
}

// Moves past the mark if it comes next.
static bool json_takes(JsonParser *parser, char mark) {
    parser->at += strspn(parser->at, BLANKS);
    if (parser->problem || *parser->at != mark)
        return false;
    parser->at++;
    return true;
}

// A run of \uXXXX is UTF-16. Where it is malformed, or holds a NUL, it becomes U+FFFD.
static bool parse_json_code_units(JsonParser *parser, Buffer *text) {
    Buffer units = {0};
    while (text_starts(parser->at, "\\u")) {
        const char *digits = parser->at + strlen("\\u");
        if (strspn(digits, DIGITS "abcdefABCDEF") < JSON_ESCAPE_DIGITS)
            return json_fails(parser, "expected four hexadecimal digits");
        unsigned long unit =
            strtoul(text_slice(digits, JSON_ESCAPE_DIGITS), NULL, JSON_ESCAPE_BASE);
        buffer_add_char(&units, (char)(unit >> 8));
        buffer_add_char(&units, (char)unit);
        parser->at = digits + JSON_ESCAPE_DIGITS;
    }
    Buffer piece = {0};
    size_t used = 0;
    bool is_whole = utf16_to_utf8(units.data, units.size, UTF16_BIG_ENDIAN, &piece, &used) &&
                    used == units.size && strlen(buffer_text(&piece)) == piece.size;
    buffer_add(text, is_whole ? buffer_text(&piece) : "\xef\xbf\xbd");
    return true;
}

static bool parse_json_escape(JsonParser *parser, Buffer *text) {
    static const char LETTERS[] = "\"\\/bfnrt";
    static const char MEANINGS[] = "\"\\/\b\f\n\r\t";
    if (parser->at[1] == 'u')
        return parse_json_code_units(parser, text);
    if (!is_one_of(parser->at[1], LETTERS))
        return json_fails(parser, "found an unknown escape");
    buffer_add_char(text, MEANINGS[strchr(LETTERS, parser->at[1]) - LETTERS]);
    parser->at += strlen("\\n");
    return true;
}

// The opening quote has been taken.
static const char *parse_json_string(JsonParser *parser) {
    Buffer text = {0};
    do {
        size_t size = strcspn(parser->at, "\"\\\n");
        buffer_add_bytes(&text, parser->at, size);
        parser->at += size;
    } while (*parser->at == '\\' && parse_json_escape(parser, &text));
    if (*parser->at == '"')
        parser->at++;
    else
        json_fails(parser, "expected a closing quote");
    return buffer_text(&text);
}

// A number, true, false or null.
static void parse_json_word(JsonParser *parser, YamlNode *node) {
    size_t size = strcspn(parser->at, BLANKS ",:]}");
    node->text = text_slice(parser->at, size);
    if (text_is_made_of(node->text, DIGITS "+-.eE") || text_is_among(node->text, "true false null"))
        parser->at += size;
    else
        json_fails(parser, "expected a value");
    node->kind = text_equal(node->text, "null") ? NODE_NULL : NODE_SCALAR;
}

// NOLINTNEXTLINE(misc-no-recursion): at most JSON_DEEPEST deep
static YamlEntry parse_json_entry(JsonParser *parser, NodeKind kind) {
    YamlEntry entry = {0};
    if (kind == NODE_MAPPING) {
        if (parser->at[strspn(parser->at, BLANKS)] != '"')
            json_fails(parser, "expected a key in quotes");
        entry.key = parse_json_value(parser);
        if (!json_takes(parser, ':'))
            json_fails(parser, "expected ':'");
    }
    entry.value = parse_json_value(parser);
    return entry;
}

// NOLINTNEXTLINE(misc-no-recursion): at most JSON_DEEPEST deep
static void parse_json_entries(JsonParser *parser, YamlNode *node, NodeKind kind) {
    char closing = kind == NODE_MAPPING ? '}' : ']';
    node->kind = kind;
    if (json_takes(parser, closing))
        return;
    if (++parser->depth > JSON_DEEPEST)
        json_fails(parser, "nested more than 1,000 deep, which is the limit");
    do {
        YamlEntry entry = parse_json_entry(parser, kind);
        VEC_PUSH(node->entries, entry);
    } while (json_takes(parser, ','));
    parser->depth--;
    if (!json_takes(parser, closing))
        json_fails(parser, text_format("expected ',' or '%c'", closing));
}

// NOLINTNEXTLINE(misc-no-recursion): at most JSON_DEEPEST deep
static const YamlNode *parse_json_value(JsonParser *parser) {
    YamlNode *node = arena_alloc(sizeof *node);
    node->place = parser->name;
    if (json_takes(parser, '{')) {
        parse_json_entries(parser, node, NODE_MAPPING);
    } else if (json_takes(parser, '[')) {
        parse_json_entries(parser, node, NODE_SEQUENCE);
    } else if (json_takes(parser, '"')) {
        node->kind = NODE_SCALAR;
        node->text = parse_json_string(parser);
    } else if (!parser->problem) {
        parse_json_word(parser, node);
    }
    return node;
}

static const char *json_failure_place(const JsonParser *parser, const char *text) {
    size_t line = 1;
    const char *line_start = text;
    for (const char *at = text; at < parser->at; at++) {
        if (*at == '\n') {
            line++;
            line_start = at + 1;
        }
    }
    return text_format("%s:%zu:%zu", parser->name, line, (size_t)(parser->at - line_start) + 1);
}

const YamlNode *json_text_read(const char *name, const char *text, const char **why) {
    JsonParser parser = {.name = name, .at = text_or(text_after(text, "\xef\xbb\xbf"), text)};
    const YamlNode *value = parse_json_value(&parser);
    if (json_takes(&parser, '\0'))
        return value;
    *why = text_format("%s: not valid JSON: %s", json_failure_place(&parser, text),
                       text_or(parser.problem, "expected one value alone"));
    return NULL;
}

const YamlNode *json_list(const YamlNode *object, const char *key) {
    static const YamlNode empty = {.kind = NODE_SEQUENCE};
    const YamlNode *value = yaml_get(object, key);
    if (value && value->kind == NODE_SEQUENCE)
        return value;
    return &empty;
}
