// What kubectl says about nodes, but for its tables, which are read as any other.
#pragma once

#include "commands/import/input.h"

// Whether the JSON or YAML of `kubectl get nodes` starts at this text, which starts a line.
bool kubernetes_document_starts(const char *text);
// Whether the text starts a JSON object whose first key is one of these blank-separated words.
bool document_is_json_with_key(const char *text, const char *keys);
// Reads it as a stream, and leaves the source at the line after it. Returns false after an error.
bool kubernetes_document_read(Survey *survey, Source *source);
// The JSON or YAML that starts at the source's next line, as a source of its own.
Source *document_extent_of(Source *source);
// The BlockReader of `kubectl describe node`.
size_t kubernetes_description_read(Input *input, size_t first);
