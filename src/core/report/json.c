#include "core/report/json.h"

#define INDENT "  "

enum { REPORT_VERSION = 1 };

static void start_line(Json *json) {
    buffer_add_char(json->out, '\n');
    for (int level = 0; level < json->depth; level++)
        buffer_add(json->out, INDENT);
}

static void start_value(Json *json, const char *key) {
    if (json->needs_comma)
        buffer_add_char(json->out, ',');
    if (json->depth > 0)
        start_line(json);
    if (key) {
        text_add_double_quoted(json->out, key);
        buffer_add(json->out, ": ");
    }
    json->needs_comma = true;
}

// The value is already spelled as JSON.
static void add_value(Json *json, const char *key, const char *value) {
    start_value(json, key);
    buffer_add(json->out, value);
}

void json_open(Json *json, const char *key, char bracket) {
    add_value(json, key, text_slice(&bracket, 1));
    json->depth++;
    json->needs_comma = false;
}

void json_close(Json *json, char bracket) {
    bool has_members = json->needs_comma;
    json->depth--;
    if (has_members)
        start_line(json);
    buffer_add_char(json->out, bracket);
    json->needs_comma = true;
}

void json_string(Json *json, const char *key, const char *value) {
    start_value(json, key);
    if (value)
        text_add_double_quoted(json->out, value);
    else
        buffer_add(json->out, "null");
}

void json_strings(Json *json, const char *key, Strings values) {
    add_value(json, key, "[");
    for (size_t i = 0; i < values.count; i++) {
        if (i > 0)
            buffer_add(json->out, ", ");
        text_add_double_quoted(json->out, values.items[i]);
    }
    buffer_add_char(json->out, ']');
}

void json_number(Json *json, const char *key, int64_t value) {
    add_value(json, key, value < 0 ? "null" : text_format("%jd", (intmax_t)value));
}

void json_bool(Json *json, const char *key, bool value) {
    add_value(json, key, value ? "true" : "false");
}

Json json_begin(Buffer *out) {
    Json json = {.out = out};
    json_open(&json, NULL, '{');
    json_number(&json, "version", REPORT_VERSION);
    return json;
}

static void write_diagnostic(Json *json, const Diagnostic *entry) {
    json_open(json, NULL, '{');
    json_string(json, "severity", severity_name(entry->severity));
    json_string(json, "code", entry->code);
    json_string(json, "place", entry->place);
    json_string(json, "message", entry->message);
    json_string(json, "detail", entry->detail);
    json_string(json, "fix", entry->fix);
    json_string(json, "accepted", entry->accepted_for);
    json_close(json, '}');
}

void json_end(Json *json, const Diagnostics *diags) {
    json_number(json, "status", diag_status(diags));
    json_open(json, "diagnostics", '[');
    FOR_EACH (entry, *diags)
        write_diagnostic(json, entry);
    json_close(json, ']');
    json_close(json, '}');
    buffer_add_char(json->out, '\n');
}
