#include "base/diag.h"

enum { MOST_CHOICES_SHOWN = 24 };

static Diagnostic *add(Diagnostics *list, Diagnostic entry, const char *format, va_list arguments)
    PRINTF_LIKE(3, 0);

static Diagnostic *add(Diagnostics *list, Diagnostic entry, const char *format, va_list arguments) {
    Buffer message = {0};
    buffer_vprintf(&message, format, arguments);
    entry.message = buffer_text(&message);
    VEC_PUSH(*list, entry);
    return VEC_LAST(*list);
}

Diagnostic *diag_note(Diagnostics *list, const char *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Diagnostic *added = add(list, (Diagnostic){SEVERITY_NOTE, .code = code}, format, arguments);
    va_end(arguments);
    return added;
}

Diagnostic *diag_warning(Diagnostics *list, const char *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Diagnostic *added = add(list, (Diagnostic){SEVERITY_WARNING, .code = code}, format, arguments);
    va_end(arguments);
    return added;
}

Diagnostic *diag_error(Diagnostics *list, Status status, const char *code, const char *format,
                       ...) {
    va_list arguments;
    va_start(arguments, format);
    Diagnostic *added =
        add(list, (Diagnostic){SEVERITY_ERROR, status, .code = code}, format, arguments);
    va_end(arguments);
    return added;
}

void diag_bad_input(Diagnostics *list, const char *place, const char *message, const char *fix) {
    Diagnostic *error = diag_error(list, STATUS_INPUT, "bad-input", "%s", message);
    error->place = place;
    error->fix = fix;
}

void diag_merge(Diagnostics *list, const Diagnostics *other, Severity ceiling) {
    FOR_EACH (entry, *other) {
        Diagnostic copy = *entry;
        if (copy.severity > ceiling) {
            copy.severity = ceiling;
            copy.status = STATUS_OK;
        }
        VEC_PUSH(*list, copy);
    }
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
