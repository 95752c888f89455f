// All that is printed goes through here. Standard output holds the result alone.
#pragma once

#include "cli/options.h"
#include "emit/page.h"
#include "os/handle.h"

// Whether the stream is a terminal that can show colours and erase a line.
bool output_is_terminal(File *stream);
// An empty page, in colour if it is going to a terminal.
Page output_page(const Options *options);
// To -o, or else to standard output. Reports its own failure.
Status output_result(const Options *options, const Buffer *result);
// To standard error. Returns the status that they call for.
Status output_diagnostics(const Options *options, const Diagnostics *diags);
// For a report that holds its own diagnostics. When it goes to a file, they are printed as well.
Status output_report(const Options *options, const Buffer *report, const Diagnostics *diags);
// One line on standard error, after "gpuarch: ".
void output_message(const char *text);
// Whether a report is wanted as JSON. Rejects any format but text and json.
bool output_wants_json(const Options *options, Diagnostics *diags);
