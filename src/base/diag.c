#include "base/diag.h"

#include "base/buffer.h"
#include "base/embedded.h"

#include <stdarg.h>

#define FINDINGS_TABLE "data/findings"

enum { MOST_CHOICES_SHOWN = 24 };
enum {
    FINDING_CODE,
    FINDING_ABOUT,
    FINDING_COMMAND,
    FINDING_SEVERITY,
    FINDING_STATUS,
    FINDING_ALLOWED,
    FINDING_COLUMNS
};

// Returns NULL where the table has no such row. A row for the list's command outranks one for all.
static const char **find_finding_row(const Diagnostics *list, const char *code, const char *about) {
    const char **for_all_commands = NULL;
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        if (!text_starts(file->path, FINDINGS_TABLE))
            continue;
        Rows rows = embedded_table(file->path, FINDING_COLUMNS);
        FOR_EACH (row, rows) {
            const char **cells = row->items;
            if (!text_equal(cells[FINDING_CODE], code) || !text_equal(cells[FINDING_ABOUT], about))
                continue;
            if (text_equal(cells[FINDING_COMMAND], list->grading.command))
                return cells;
            if (!*cells[FINDING_COMMAND])
                for_all_commands = cells;
        }
    }
    return for_all_commands;
}

static Severity severity_in_row(const char **cells) {
    Severity severity = SEVERITY_NOTE;
    while (severity < SEVERITY_ERROR &&
           !text_equal(severity_name(severity), cells[FINDING_SEVERITY]))
        severity++;
    return severity;
}

static void lower_to(Diagnostic *entry, Severity ceiling) {
    if (entry->severity <= ceiling)
        return;
    entry->severity = ceiling;
    entry->status = STATUS_OK;
}

static bool is_allowed(const Grading *grading, const char *option) {
    if (text_equal(option, "partial"))
        return grading->allows_partial || grading->allows_uncovered;
    return text_equal(option, "uncovered") && grading->allows_uncovered;
}

static void grade_finding(const Diagnostics *list, Diagnostic *entry) {
    const char **cells = find_finding_row(list, entry->code, entry->about);
    if (!cells)
        cells = find_finding_row(list, entry->code, "");
    if (!cells)
        embedded_fail(FINDINGS_TABLE ".tsv", text_format("it has no row for %s", entry->code));
    entry->severity = severity_in_row(cells);
    entry->status = (Status)(*cells[FINDING_STATUS] - '0');
    if (is_allowed(&list->grading, cells[FINDING_ALLOWED]))
        lower_to(entry, SEVERITY_WARNING);
}

static Diagnostic *add_graded(Diagnostics *list, Diagnostic entry, const char *format,
                              va_list arguments) PRINTF_LIKE(3, 0);

static Diagnostic *add_graded(Diagnostics *list, Diagnostic entry, const char *format,
                              va_list arguments) {
    Buffer message = {0};
    buffer_vprintf(&message, format, arguments);
    entry.message = buffer_text(&message);
    grade_finding(list, &entry);
    VEC_PUSH(*list, entry);
    return VEC_LAST(*list);
}

Diagnostics diag_like(const Diagnostics *other) {
    return (Diagnostics){.grading = other->grading};
}

Diagnostic *diag_add(Diagnostics *list, const char *finding, const char *format, ...) {
    Diagnostic entry = {.code = text_until(finding, "/"), .about = text_past(finding, "/")};
    va_list arguments;
    va_start(arguments, format);
    Diagnostic *added = add_graded(list, entry, format, arguments);
    va_end(arguments);
    return added;
}

Diagnostic *diag_add_about(Diagnostics *list, const char *code, const char *about,
                           const char *format, ...) {
    Diagnostic entry = {.code = code, .about = about};
    va_list arguments;
    va_start(arguments, format);
    Diagnostic *added = add_graded(list, entry, format, arguments);
    va_end(arguments);
    return added;
}

void diag_bad_input(Diagnostics *list, const char *place, const char *message, const char *fix) {
    Diagnostic *error = diag_add(list, "bad-input", "%s", message);
    error->place = place;
    error->fix = fix;
}

void diag_merge(Diagnostics *list, const Diagnostics *other) {
    diag_merge_about(list, other, NULL);
}

void diag_merge_about(Diagnostics *list, const Diagnostics *other, const char *about) {
    const char **ceiling = about && other->count ? find_finding_row(list, "*", about) : NULL;
    FOR_EACH (entry, *other) {
        Diagnostic copy = *entry;
        grade_finding(list, &copy);
        lower_to(&copy, entry->severity);
        if (ceiling)
            lower_to(&copy, severity_in_row(ceiling));
        VEC_PUSH(*list, copy);
    }
}

Severity diag_severity_of(const Diagnostics *list, const char *code, const char *about) {
    Diagnostic entry = {.code = code, .about = about};
    grade_finding(list, &entry);
    return entry.severity;
}

void diag_apply_strict(Diagnostics *list) {
    size_t warnings = diag_count(list, SEVERITY_WARNING);
    if (list->grading.is_strict && warnings)
        diag_add(list, "strict", "--strict makes %s a failure", text_counted(warnings, "warning"));
}

Status diag_status(const Diagnostics *list) {
    Status status = STATUS_OK;
    FOR_EACH (entry, *list) {
        if (entry->status == STATUS_INPUT)
            return STATUS_INPUT;
        if (entry->status > status)
            status = entry->status;
    }
    return status;
}

size_t diag_count(const Diagnostics *list, Severity severity) {
    size_t count = 0;
    FOR_EACH (entry, *list)
        if (entry->severity == severity)
            count++;
    return count;
}

const char *severity_name(Severity severity) {
    static const char *const names[] = {"note", "warning", "error"};
    return names[severity];
}

const char *diag_suggest(const char *word, Strings choices) {
    const char *closest = text_closest(word, choices);
    if (closest)
        return text_format("did you mean '%s'?", closest);
    return text_format("use %s", strings_sentence(choices, "or", MOST_CHOICES_SHOWN));
}
