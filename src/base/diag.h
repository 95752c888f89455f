// Findings, collected for a command to print. Code says what it found, and never how grave that is:
// data/findings.tsv gives each finding its severity and its exit status.
#pragma once

#include "base/accept.h"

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
    Status status;     // the exit status that an error calls for
    const char *code;  // stable, for scripts
    const char *about; // whose code it concerns, or which case of the finding it is; optional
    const char *message;
    const char *place;  // FILE:LINE:COLUMN or as much of it as is known; optional
    const char *detail; // lines to show as they are, such as a compiler's log; optional
    const char *fix;    // optional

    // What `accept:` goes by. With no subjects, the place stands for the file.
    FindingSubjects subjects;
    FindingGroups groups;
    const char *accepted_for; // the reason, once the finding is accepted and so only a note
} Diagnostic;

// What the run brings to the table. In a zeroed one, no option is given.
typedef struct {
    const char *command;
    bool allows_uncovered;
    bool allows_partial;
    bool is_strict;
    Acceptances accepted;
} Grading;

typedef struct {
    Diagnostic *items;
    size_t count;
    size_t capacity;
    Grading grading;
} Diagnostics;

// An empty list that grades its findings as the other one does.
Diagnostics diag_like(const Diagnostics *other);

// `finding` names a row of the table, as "code" or "code/about". The new entry is returned, so that
// the caller can add the optional fields.
Diagnostic *diag_add(Diagnostics *list, const char *finding, const char *format, ...)
    PRINTF_LIKE(3, 4);
// The same where `about` is known only at run time. It may be NULL.
Diagnostic *diag_add_about(Diagnostics *list, const char *code, const char *about,
                           const char *format, ...) PRINTF_LIKE(4, 5);
// An error in the user's input. Both the place and the fix may be NULL.
void diag_bad_input(Diagnostics *list, const char *place, const char *message, const char *fix);

// Adds the entries of another list, graded by this list's options. None becomes more severe.
void diag_merge(Diagnostics *list, const Diagnostics *other);
// The same, under the ceiling that the table has for `about`, which may be NULL.
void diag_merge_about(Diagnostics *list, const Diagnostics *other, const char *about);

// The severity that such a finding would get in this list.
Severity diag_severity_of(const Diagnostics *list, const char *code, const char *about);
// Every code of the table.
Strings diag_codes(void);

// The reason of the `accept:` entry that covers such a finding, or NULL. `group` is optional.
const char *diag_reason_to_accept(const Diagnostics *list, const char *code,
                                  const FindingSubject *subject, const FindingGroup *group);
// Makes a warning or an error a note that shows the reason. A NULL reason changes nothing.
void diag_accept(Diagnostic *entry, const char *reason);
// Accepts each finding of which `accept:` covers every subject on every group.
void diag_apply_accepted(Diagnostics *list);
// The `accept:` entries, as lines of YAML, for the first findings that make this run fail.
Strings diag_entries_to_accept(const Diagnostics *list);

// Applies `accept:`, and then --strict, which adds an error if a warning is left. Call it once all
// findings are in.
void diag_apply_strict(Diagnostics *list);

// Bad input outranks a lacking machine, which outranks an unserved GPU.
Status diag_status(const Diagnostics *list);
size_t diag_count(const Diagnostics *list, Severity severity);
const char *severity_name(Severity severity);
// "did you mean 'x'?" where a choice is close, else the whole list.
const char *diag_suggest(const char *word, Strings choices);
