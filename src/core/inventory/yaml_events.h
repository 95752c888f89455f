// YAML or JSON as libyaml's events, one at a time, with a limit on nesting and errors that give
// their place. It takes little memory however long the text is.
#pragma once

#include <yaml.h>

#include "core/inventory/source.h"

enum { YAML_DEEPEST = 64 };

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event; // the current one
    Source *source;
    Diagnostics *diags;
    size_t first_line; // of the text, within its file
    int depth;
    bool failed;
    bool is_json;
} YamlEvents;

// The struct must stay where it is until it is closed.
void yaml_events_open(YamlEvents *events, Source *source, Diagnostics *diags);
void yaml_events_close(YamlEvents *events);
// False at the end of the stream, and from the first error on.
bool yaml_events_next(YamlEvents *events);
// The same, and also false at the end of the sequence or mapping being read.
bool yaml_events_next_inside(YamlEvents *events);
// Moves to the first event of the next document's value. False when there is no more.
bool yaml_events_next_document(YamlEvents *events);
// Moves to the next value of the mapping being read, and replaces `key` with its key. Follow it
// with yaml_events_skip() unless the value has been read to its end.
bool yaml_events_next_value(YamlEvents *events, Buffer *key);
// Moves to the last event of the value that starts at the current one.
void yaml_events_skip(YamlEvents *events);

bool yaml_events_at_mapping(const YamlEvents *events);
bool yaml_events_at_sequence(const YamlEvents *events);
// The current event's text; NULL unless it is a scalar. It lasts until the next event.
const char *yaml_events_scalar(const YamlEvents *events);
const char *yaml_events_place(const YamlEvents *events);
// Reports an error at the current event, and ends the reading.
void yaml_events_fail(YamlEvents *events, const char *message, const char *fix);
