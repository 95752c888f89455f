#include "emit/json.h"

enum { REPORT_VERSION = 1 };

static void add_value(Json *json, const char *key, const char *value) {
    if (json->depth)
        buffer_printf(json->out, "%s\n%*s", json->needs_comma ? "," : "", json->depth * 2, "");
    if (key)
        buffer_printf(json->out, "%s: ", text_double_quoted(key));
    buffer_add(json->out, value);
    json->needs_comma = true;
}

void json_open(Json *json, const char *key, char bracket) {
    add_value(json, key, text_slice(&bracket, 1));
    json->depth++;
    json->needs_comma = false;
}

void json_close(Json *json, char bracket) {
    json->depth--;
    if (json->needs_comma)
        buffer_printf(json->out, "\n%*s", json->depth * 2, "");
    buffer_add_char(json->out, bracket);
    json->needs_comma = true;
}

void json_string(Json *json, const char *key, const char *value) {
    add_value(json, key, value ? text_double_quoted(value) : "null");
}

void json_strings(Json *json, const char *key, Strings values) {
    Buffer items = {0};
    FOR_EACH (value, values)
        buffer_add_item(&items, ", ", text_double_quoted(*value));
    add_value(json, key, text_format("[%s]", buffer_text(&items)));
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

void json_end(Json *json, const Diagnostics *diags) {
    json_open(json, "diagnostics", '[');
    FOR_EACH (entry, *diags) {
        json_open(json, NULL, '{');
        json_string(json, "severity", severity_name(entry->severity));
        json_string(json, "code", entry->code);
        json_string(json, "place", entry->place);
        json_string(json, "message", entry->message);
        json_string(json, "detail", entry->detail);
        json_string(json, "fix", entry->fix);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
    buffer_add_char(json->out, '\n');
}
