#include "base/diag.h"

#include "base/arena.h"
#include "base/buffer.h"
#include "base/embedded.h"
#include "base/map.h"

#include <stdarg.h>

#define FINDINGS_TABLE "data/findings.tsv"
#define COMMANDS_THAT_JUDGE_CODE "check exec slim"

enum { MOST_CHOICES_SHOWN = 24, MOST_ENTRIES_TO_PASTE = 60 };
enum {
    FINDING_CODE,
    FINDING_ABOUT,
    FINDING_COMMAND,
    FINDING_SEVERITY,
    FINDING_STATUS,
    FINDING_ALLOWED,
    FINDING_COLUMNS
};

static Map finding_rows; // the Rows of each code
static Strings finding_codes;

static void index_finding_rows(void) {
    Rows rows = embedded_table(FINDINGS_TABLE, FINDING_COLUMNS);
    FOR_EACH (row, rows) {
        const char *code = row->items[FINDING_CODE];
        if (!map_get(&finding_rows, code)) {
            map_set(&finding_rows, code, arena_alloc(sizeof(Rows)));
            if (!text_equal(code, "*"))
                VEC_PUSH(finding_codes, code);
        }
        Rows *of_code = map_get(&finding_rows, code);
        VEC_PUSH(*of_code, *row);
    }
}

static void load_findings_table(void) {
    static bool is_loaded;
    arena_load_once(&is_loaded, index_finding_rows);
}

// Returns NULL where the table has no such row. A row for the list's command outranks one for all.
static const char **find_finding_row(const Diagnostics *list, const char *code, const char *about) {
    load_findings_table();
    const Rows *rows = map_get(&finding_rows, code);
    const char **for_all_commands = NULL;
    for (size_t i = 0; rows && i < rows->count; i++) {
        const char **cells = rows->items[i].items;
        if (!text_equal(cells[FINDING_ABOUT], about))
            continue;
        if (text_equal(cells[FINDING_COMMAND], list->grading.command))
            return cells;
        if (!*cells[FINDING_COMMAND])
            for_all_commands = cells;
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
        embedded_fail(FINDINGS_TABLE, text_format("it has no row for %s", entry->code));
    entry->severity = severity_in_row(cells);
    entry->status = (Status)(*cells[FINDING_STATUS] - '0');
    if (is_allowed(&list->grading, cells[FINDING_ALLOWED]))
        lower_to(entry, SEVERITY_WARNING);
}

PRINTF_LIKE(3, 0)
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

Strings diag_codes(void) {
    load_findings_table();
    return finding_codes;
}

// A file that could not be judged is accepted only by an entry that names the code.
static const char *find_reason_to_accept(const Diagnostics *list, const char *code, Status status,
                                         const FindingSubject *subject, const FindingGroup *group) {
    const char *reason = NULL;
    Arena *scratch = arena_mark();
    FOR_EACH (entry, list->grading.accepted) {
        if (status > STATUS_UNSERVED && !entry->code)
            continue;
        if (acceptance_covers(entry, code, subject, group)) {
            entry->has_matched = true;
            reason = text_or(reason, entry->reason);
        }
    }
    arena_release(scratch);
    return reason;
}

const char *diag_reason_to_accept(const Diagnostics *list, const char *code,
                                  const FindingSubject *subject, const FindingGroup *group) {
    if (!list->grading.accepted.count)
        return NULL;
    return find_reason_to_accept(list, code, STATUS_UNSERVED, subject, group);
}

void diag_accept(Diagnostic *entry, const char *reason) {
    if (!reason || entry->severity == SEVERITY_NOTE)
        return;
    lower_to(entry, SEVERITY_NOTE);
    entry->accepted_for = reason;
}

static FindingSubjects subjects_of_finding(const Diagnostic *entry) {
    FindingSubjects subjects = entry->subjects;
    if (!subjects.count && entry->place)
        VEC_PUSH(subjects, (FindingSubject){.file = entry->place});
    return subjects;
}

// NULL unless every subject is covered on every group.
static const char *reasons_to_accept_all(const Diagnostics *list, const Diagnostic *entry) {
    Strings reasons = {0};
    bool is_covered = true;
    FindingSubjects subjects = subjects_of_finding(entry);
    FOR_EACH (subject, subjects) {
        for (size_t i = 0; i < size_max(entry->groups.count, 1); i++) {
            const FindingGroup *group = entry->groups.count ? &entry->groups.items[i] : NULL;
            const char *reason =
                find_reason_to_accept(list, entry->code, entry->status, subject, group);
            if (reason)
                strings_add_unique(&reasons, reason);
            else
                is_covered = false;
        }
    }
    return is_covered && reasons.count ? strings_join(reasons, "; ") : NULL;
}

void diag_apply_accepted(Diagnostics *list) {
    FOR_EACH (entry, *list)
        if (list->grading.accepted.count && entry->severity > SEVERITY_NOTE)
            diag_accept(entry, reasons_to_accept_all(list, entry));
}

Strings diag_entries_to_accept(const Diagnostics *list) {
    Severity least = list->grading.is_strict ? SEVERITY_WARNING : SEVERITY_ERROR;
    Strings lines = {0};
    FOR_EACH (entry, *list) {
        if (entry->severity < least || entry->status > STATUS_UNSERVED)
            continue;
        FindingSubjects subjects = subjects_of_finding(entry);
        FOR_EACH (subject, subjects)
            if (lines.count < MOST_ENTRIES_TO_PASTE)
                strings_add_unique(&lines,
                                   acceptance_to_paste(entry->code, subject, entry->groups));
    }
    return lines;
}

// One inventory serves runs on different files, so an entry that is idle in one of them is a note.
static void report_idle_acceptances(Diagnostics *list) {
    if (!text_is_among(text_or(list->grading.command, "none"), COMMANDS_THAT_JUDGE_CODE))
        return;
    FOR_EACH (entry, list->grading.accepted) {
        if (entry->has_matched)
            continue;
        diag_add(list, "accept-unused", "the accept entry for %s matches no finding of this run",
                 text_excerpt(text_or(entry->package, entry->file)))
            ->place = entry->place;
        entry->has_matched = true;
    }
}

void diag_apply_strict(Diagnostics *list) {
    diag_apply_accepted(list);
    report_idle_acceptances(list);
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
