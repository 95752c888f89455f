// Errors, warnings and notes, collected for the command line to print.
#pragma once

#include "base/text.h"

// The exit statuses, which scripts depend on.
typedef enum {
    STATUS_OK = 0,
    STATUS_UNSERVED = 1, // a GPU is not served, or a check failed
    STATUS_INPUT = 2,    // bad usage or bad input
    STATUS_MACHINE = 3,  // the machine lacks something
} Status;

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

typedef struct {
    Severity severity;
    Status status;    // the exit status that an error calls for
    const char *code; // stable, for scripts
    const char *message;
    const char *place;  // FILE:LINE:COLUMN or as much of it as is known; optional
    const char *detail; // lines to show as they are, such as a compiler's log; optional
    const char *fix;    // optional
} Diagnostic;

typedef VEC(Diagnostic) Diagnostics;

// Each returns the new entry, so that the caller can add the optional fields.
Diagnostic *diag_note(Diagnostics *list, const char *code, const char *format, ...)
    PRINTF_LIKE(3, 4);
Diagnostic *diag_warning(Diagnostics *list, const char *code, const char *format, ...)
    PRINTF_LIKE(3, 4);
Diagnostic *diag_error(Diagnostics *list, Status status, const char *code, const char *format, ...)
    PRINTF_LIKE(4, 5);
// An error in the user's input. Both the place and the fix may be NULL.
void diag_bad_input(Diagnostics *list, const char *place, const char *message, const char *fix);

// Adds the entries of another list, none more severe than the ceiling.
void diag_merge(Diagnostics *list, const Diagnostics *other, Severity ceiling);
// Bad input outranks a lacking machine, which outranks an unserved GPU.
Status diag_status(const Diagnostics *list);
size_t diag_count(const Diagnostics *list, Severity severity);
const char *severity_name(Severity severity);
// "did you mean 'x'?" where a choice is close, else the whole list.
const char *diag_suggest(const char *word, Strings choices);
