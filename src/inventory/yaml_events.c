#include "inventory/yaml_events.h"

// JSON writes an emoji as two \uD8xx escapes, which YAML forbids. No label holds one, so they are
// turned into harmless characters.
static void mend_surrogates(YamlEvents *events, char *text, size_t size) {
    if (!events->escape_length && !memchr(text, '\\', size))
        return;
    for (char *c = text; c < text + size; c++) {
        if (events->escape_length == 2 && is_one_of(*c, "dD"))
            *c = 'e';
        if (events->escape_length == 1)
            events->escape_length = *c == 'u' ? 2 : 0;
        else
            events->escape_length = *c == '\\';
    }
}

static int read_more(void *context, unsigned char *out, size_t capacity, size_t *size) {
    YamlEvents *events = context;
    *size = source_read(events->source, (char *)out, capacity);
    if (events->is_json)
        mend_surrogates(events, (char *)out, *size);
    return 1;
}

void yaml_events_open(YamlEvents *events, Source *source, Diagnostics *diags) {
    const char *start = source_peek(source);
    *events = (YamlEvents){
        .source = source, .diags = diags, .is_json = start[strspn(start, BLANKS)] == '{'};
    yaml_parser_initialize(&events->parser);
    yaml_parser_set_input(&events->parser, read_more, events);
    yaml_parser_set_encoding(&events->parser, YAML_UTF8_ENCODING);
}

void yaml_events_close(YamlEvents *events) {
    yaml_event_delete(&events->event);
    yaml_parser_delete(&events->parser);
}

static const char *place_of(const YamlEvents *events, yaml_mark_t mark) {
    return text_format("%s:%zu:%zu", source_name(events->source), mark.line + 1, mark.column + 1);
}

const char *yaml_events_place(const YamlEvents *events) {
    return place_of(events, events->event.start_mark);
}

void yaml_events_fail(YamlEvents *events, const char *message, const char *fix) {
    if (!events->failed)
        diag_bad_input(events->diags, yaml_events_place(events), message, fix);
    events->failed = true;
}

static const char *syntax_fix(const YamlEvents *events, const char *problem) {
    if (events->is_json)
        return "check that the file is whole, and holds nothing but the JSON";
    if (strstr(problem, "tab") || strstr(problem, "cannot start any token"))
        return "indent with spaces, not tabs, and quote a value that starts with @, % or `";
    if (strstr(problem, "',' or"))
        return "inside [ ] or { }, quote a host list: [\"gpu[01-08]\"]";
    return "check the indentation and the quotes here and on the line before";
}

static void report_parser_error(const YamlEvents *events) {
    const yaml_parser_t *parser = &events->parser;
    const char *problem = parser->problem ? parser->problem : "out of memory";
    if (parser->error == YAML_READER_ERROR)
        diag_bad_input(events->diags, source_name(events->source),
                       text_format("%s at byte %zu", problem, parser->problem_offset),
                       "save the file as UTF-8, without control characters");
    else
        diag_bad_input(events->diags, place_of(events, parser->problem_mark),
                       text_format("not valid %s: %s%s%s", events->is_json ? "JSON" : "YAML",
                                   problem, parser->context ? " " : "",
                                   parser->context ? parser->context : ""),
                       syntax_fix(events, problem));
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
    yaml_event_type_t type = events->event.type;
    events->depth += type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
    events->depth -= type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT;
    if (events->depth > YAML_DEEPEST)
        yaml_events_fail(events,
                         text_format("nested more than %d deep, which is the limit", YAML_DEEPEST),
                         NULL);
    return !events->failed && type != YAML_STREAM_END_EVENT && type != YAML_NO_EVENT;
}

bool yaml_events_next_inside(YamlEvents *events) {
    return yaml_events_next(events) && events->event.type != YAML_SEQUENCE_END_EVENT &&
           events->event.type != YAML_MAPPING_END_EVENT;
}

void yaml_events_skip(YamlEvents *events) {
    if (events->event.type != YAML_SEQUENCE_START_EVENT &&
        events->event.type != YAML_MAPPING_START_EVENT)
        return;
    for (int inside = events->depth; events->depth >= inside;)
        if (!yaml_events_next(events))
            return;
}

const char *yaml_events_scalar(const YamlEvents *events) {
    return events->event.type == YAML_SCALAR_EVENT ? (const char *)events->event.data.scalar.value
                                                   : NULL;
}
