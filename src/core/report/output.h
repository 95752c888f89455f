// All that is printed goes through here. Standard output holds the result alone.
#pragma once

#include <stddef.h>

#include "core/report/page.h"
#include "core/request/options.h"
#include "os/handle.h"

// The file that -o names. It is replaced whole, unless that would destroy something.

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

// A line on a terminal that says how far a long job is. A short job never shows it.

// Shows "checking file 12: lib/a.so", where `activity` is the first word.
void progress_show(const char *activity, size_t file_number, const char *path);
void progress_clear(void);
