// The one line that makes a build follow the plan. It is the user's own line with what it lacks,
// after whatever must be cleared or configured first.
#pragma once

#include "commands/exec/evidence/evidence.h"

// Some code that did not get the plan, or a compile that nvcc refused.
typedef struct {
    const char *path; // absolute: the file, or the compile's output
    Targets targets;
    bool is_one_image;     // a bare cubin or PTX file
    Strings to_remake;     // the outputs that a second run would take to be up to date
    bool has_other_file;   // there is a file that no rule and no compile is known to make
    bool was_compiled_now; // by an nvcc that was seen
    bool was_configured_only;
} Departure;

// Sets the entry's fix to that line, and its detail to the reason. Where no line is known to work,
// there is only the detail.
void advice_on_departure(Diagnostic *entry, const ExecRun *build, const Departure *departure);
// The same for a Python package that was built without its GPU code.
void advice_on_hollow_package(Diagnostic *entry, const ExecRun *build);
// The user's line, quoted for the shell. `option` is one more for gpuarch, or NULL.
const char *advice_own_line(const Options *options, const char *option);
// The same with another command in place of the user's.
const char *advice_line_for(const Options *options, const char *option, Strings command);
// The user's line for the groups whose verdict is no worse than this. NULL where there are none, or
// where --select cannot name them.
const char *advice_line_selecting(const Options *options, const Request *request, Outcomes outcomes,
                                  Verdict worst);
