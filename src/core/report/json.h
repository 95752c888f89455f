// Writes indented JSON. A key is NULL inside an array; a NULL string is written as null.
#pragma once

#include "base/diag.h"

typedef struct {
    Buffer *out;
    int depth;
    bool needs_comma;
} Json;

// Opens a report, with its "version".
Json json_begin(Buffer *out);
// Closes it, with its "status" and "diagnostics".
void json_end(Json *json, const Diagnostics *diags);

void json_open(Json *json, const char *key, char bracket);
void json_close(Json *json, char bracket);
void json_string(Json *json, const char *key, const char *value);
void json_strings(Json *json, const char *key, Strings values);
// A negative number is written as null.
void json_number(Json *json, const char *key, int64_t value);
void json_bool(Json *json, const char *key, bool value);
