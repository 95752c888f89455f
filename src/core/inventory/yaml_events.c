#include "core/inventory/yaml_events.h"

// JSON is YAML, but for two things that YAML forbids: it writes a character beyond U+FFFF as two
// escapes, \ud83d\ude00, and it may hold DEL and the controls from U+0080 to U+009F as they are.

enum {
    ESCAPE_BASE = 16,
    ESCAPE_DIGITS = 4,
    ESCAPE_SIZE = 6,
    FIRST_HIGH_HALF = 0xd800,
    FIRST_LOW_HALF = 0xdc00,
    VALUES_OF_A_HALF = 0x400,
    FIRST_PAIRED_CHARACTER = 0x10000,
    NO_HALF = -1,
};

// The value of the escape at the start of the text, counted from the first of its kind of half.
static long half_at(const char *text, long first) {
    const char *digits = text_after(text, "\\u");
    if (!digits || strspn(digits, DIGITS "abcdefABCDEF") < ESCAPE_DIGITS)
        return NO_HALF;
    char number[ESCAPE_DIGITS + 1] = "";
    memcpy(number, digits, ESCAPE_DIGITS);
    long half = strtol(number, NULL, ESCAPE_BASE) - first;
    if (half < 0 || half >= VALUES_OF_A_HALF)
        return NO_HALF;
    return half;
}

// Copies the escape at the start of the text, and returns how much of the text it took.
static size_t copy_escape(const char *text, Buffer *out) {
    long high = half_at(text, FIRST_HIGH_HALF);
    if (high == NO_HALF && half_at(text, FIRST_LOW_HALF) == NO_HALF) {
        size_t size = 1 + (text[1] != '\0');
        buffer_add_bytes(out, text, size);
        return size;
    }
    long low = half_at(text + ESCAPE_SIZE, FIRST_LOW_HALF);
    if (high == NO_HALF || low == NO_HALF) {
        buffer_add(out, "\\ufffd");
        return ESCAPE_SIZE;
    }
    long character = FIRST_PAIRED_CHARACTER + high * VALUES_OF_A_HALF + low;
    buffer_printf(out, "\\U%08lx", (unsigned long)character);
    return 2 * ESCAPE_SIZE;
}

// The text starts with DEL, or with the first byte of a character from U+0080 to U+00BF.
static size_t copy_control(const char *text, Buffer *out) {
    enum { FIRST_CONTROL = 0x7f, LAST_CONTROL = 0x9f };
    size_t size = *text == FIRST_CONTROL || !text[1] ? 1 : 2;
    unsigned character = (unsigned char)text[size - 1];
    if (character >= FIRST_CONTROL && character <= LAST_CONTROL)
        buffer_printf(out, "\\x%02x", character);
    else
        buffer_add_bytes(out, text, size);
    return size;
}

static bool filter_escapes(Source *json, void *context, Buffer *out) {
    (void)context;
    const char *text = source_peek(json);
    size_t size = strcspn(text, "\\\x7f\xc2");
    if (size)
        buffer_add_bytes(out, text, size);
    else if (*text == '\\')
        size = copy_escape(text, out);
    else if (*text)
        size = copy_control(text, out);
    source_skip(json, size);
    return size > 0;
}

// The text with each such pair as YAML's one escape. Half of a pair becomes U+FFFD.
static Source *json_escapes_for_yaml(Source *json) {
    return source_filtered(json, filter_escapes, NULL);
}

// libyaml calls this for more text. An error of the source is reported after the event.
static int read_more_yaml(void *context, unsigned char *out, size_t capacity, size_t *size) {
    Source *source = context;
    const char *text = source_peek(source);
    *size = size_min(strlen(text), capacity);
    memcpy(out, text, *size);
    source_skip(source, *size);
    return 1;
}

void yaml_events_open(YamlEvents *events, Source *source, Diagnostics *diags) {
    const char *start = source_peek(source);
    *events = (YamlEvents){
        .source = source,
        .diags = diags,
        .first_line = source_line_number(source),
        .is_json = is_one_of(start[strspn(start, BLANKS)], "{["),
    };
    if (events->is_json)
        events->source = json_escapes_for_yaml(source);
    yaml_parser_initialize(&events->parser);
    yaml_parser_set_input(&events->parser, read_more_yaml, events->source);
    yaml_parser_set_encoding(&events->parser, YAML_UTF8_ENCODING);
}

void yaml_events_close(YamlEvents *events) {
    yaml_event_delete(&events->event);
    yaml_parser_delete(&events->parser);
}

static const char *yaml_mark_place(const YamlEvents *events, yaml_mark_t mark) {
    return text_format("%s:%zu:%zu", source_name(events->source), events->first_line + mark.line,
                       mark.column + 1);
}

const char *yaml_events_place(const YamlEvents *events) {
    return yaml_mark_place(events, events->event.start_mark);
}

void yaml_events_fail(YamlEvents *events, const char *message, const char *fix) {
    if (!events->failed)
        diag_bad_input(events->diags, yaml_events_place(events), message, fix);
    events->failed = true;
}

static const char *yaml_syntax_fix(const char *problem) {
    if (strstr(problem, "tab") || strstr(problem, "cannot start any token"))
        return "indent with spaces, not tabs, and quote a value that starts with @, % or `";
    if (strstr(problem, "',' or"))
        return "inside [ ] or { }, quote a host list: [\"gpu[01-08]\"]";
    return "check the indentation and the quotes here and on the line before";
}

static void report_parser_error(const YamlEvents *events) {
    const yaml_parser_t *parser = &events->parser;
    const char *problem = text_or(parser->problem, "out of memory");
    if (parser->error == YAML_READER_ERROR) {
        diag_bad_input(events->diags, source_name(events->source),
                       text_format("%s at byte %zu", problem, parser->problem_offset),
                       "save the file as UTF-8, without control characters");
        return;
    }
    const char *place = yaml_mark_place(events, parser->problem_mark);
    const char *cause = problem;
    if (parser->context)
        cause = text_format("%s %s", problem, parser->context);
    if (events->is_json)
        diag_bad_input(events->diags, place, text_format("not valid JSON: %s", cause),
                       "check that the file is whole, and holds nothing but the JSON");
    else
        diag_bad_input(events->diags, place, text_format("not valid YAML: %s", cause),
                       yaml_syntax_fix(problem));
}

bool yaml_events_at_mapping(const YamlEvents *events) {
    return events->event.type == YAML_MAPPING_START_EVENT;
}

bool yaml_events_at_sequence(const YamlEvents *events) {
    return events->event.type == YAML_SEQUENCE_START_EVENT;
}

static bool at_start_of_collection(const YamlEvents *events) {
    return yaml_events_at_mapping(events) || yaml_events_at_sequence(events);
}

static bool at_end_of_collection(const YamlEvents *events) {
    return events->event.type == YAML_MAPPING_END_EVENT ||
           events->event.type == YAML_SEQUENCE_END_EVENT;
}

static void track_depth(YamlEvents *events) {
    if (at_start_of_collection(events))
        events->depth++;
    if (at_end_of_collection(events))
        events->depth--;
    if (events->depth > YAML_DEEPEST)
        yaml_events_fail(events,
                         text_format("nested more than %d deep, which is the limit", YAML_DEEPEST),
                         NULL);
}

bool yaml_events_next(YamlEvents *events) {
    if (events->failed)
        return false;
    yaml_event_delete(&events->event);
    bool parsed = yaml_parser_parse(&events->parser, &events->event);
    events->failed = source_failed(events->source, events->diags);
    if (!parsed && !events->failed) {
        report_parser_error(events);
        events->failed = true;
    }
    track_depth(events);
    yaml_event_type_t type = events->event.type;
    return !events->failed && type != YAML_STREAM_END_EVENT && type != YAML_NO_EVENT;
}

bool yaml_events_next_inside(YamlEvents *events) {
    return yaml_events_next(events) && !at_end_of_collection(events);
}

bool yaml_events_next_document(YamlEvents *events) {
    while (yaml_events_next(events))
        if (events->event.type == YAML_DOCUMENT_START_EVENT)
            return yaml_events_next(events);
    return false;
}

bool yaml_events_next_value(YamlEvents *events, Buffer *key) {
    if (!yaml_events_next_inside(events))
        return false;
    buffer_clear(key);
    buffer_add(key, text_or(yaml_events_scalar(events), ""));
    yaml_events_skip(events);
    return yaml_events_next(events);
}

void yaml_events_skip(YamlEvents *events) {
    if (!at_start_of_collection(events))
        return;
    int depth_inside = events->depth;
    while (events->depth >= depth_inside)
        if (!yaml_events_next(events))
            return;
}

const char *yaml_events_scalar(const YamlEvents *events) {
    if (events->event.type != YAML_SCALAR_EVENT)
        return NULL;
    return (const char *)events->event.data.scalar.value;
}
