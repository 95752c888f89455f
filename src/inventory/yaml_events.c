#include "inventory/yaml_events.h"

#include "inventory/json_escapes.h"

// libyaml calls this for more text. An error of the source is reported after the event.
static int read_more(void *context, unsigned char *out, size_t capacity, size_t *size) {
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
    yaml_parser_set_input(&events->parser, read_more, events->source);
    yaml_parser_set_encoding(&events->parser, YAML_UTF8_ENCODING);
}

void yaml_events_close(YamlEvents *events) {
    yaml_event_delete(&events->event);
    yaml_parser_delete(&events->parser);
}

static const char *place_of(const YamlEvents *events, yaml_mark_t mark) {
    return text_format("%s:%zu:%zu", source_name(events->source), events->first_line + mark.line,
                       mark.column + 1);
}

const char *yaml_events_place(const YamlEvents *events) {
    return place_of(events, events->event.start_mark);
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
    const char *place = place_of(events, parser->problem_mark);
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
