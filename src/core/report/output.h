// All that is printed goes through here. Standard output holds the result alone.
#pragma once

#include <stddef.h>

#include "core/report/page.h"
#include "core/request/options.h"
#include "os/handle.h"

// Refuses an -o that names something which the command reads: one of these inventories, an operand,
// the kernel, or the file on standard input.
void output_file_protect_inputs(const Options *options, Strings inventories, Diagnostics *diags);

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
// The formats that -f takes for this command; none where it has no -f.
Strings output_format_names(Command command);
// Whether a report is wanted as JSON. Rejects a format that the command lacks.
bool output_wants_json(const Options *options, Diagnostics *diags);
