#include "archive/report.h"

void report_fault(Scan *scan, const Fault *fault, const char *path) {
    const char *message = text_copy(fault->message);
    Diagnostic *entry = NULL;
    switch (fault->kind) {
    case FAULT_NONE:
        return;
    case FAULT_DENIED:
        diag_bad_input(scan->diags, path, message, fault->fix);
        return;
    case FAULT_DAMAGED:
        entry = diag_error(scan->diags, STATUS_INPUT, "damaged", "%s", message);
        break;
    case FAULT_MACHINE:
        entry = diag_error(scan->diags, STATUS_MACHINE, "damaged", "%s", message);
        break;
    case FAULT_NOT_OPENED:
        entry = diag_warning(scan->diags, "not-opened", "%s", message);
        break;
    }
    entry->place = path;
    entry->fix = fault->fix;
}

static void report_code(Scan *scan, CodeFile code, const char *path) {
    code.path = path;
    if (code.shapes.count > 0) {
        VEC_PUSH(scan->files, code);
    } else if (code.unread_entries > 0) {
        Diagnostic *entry =
            diag_warning(scan->diags, "intermediate-code",
                         "not judged: it holds only intermediate code, such as LTO IR");
        entry->place = path;
        entry->fix = "check the program that it is linked into";
    }
}

// NOLINTNEXTLINE(misc-no-recursion): archives are opened to a limited depth
void report_finding(Scan *scan, const Finding *finding, const char *path) {
    FOR_EACH (entry, finding->entries)
        report_finding(scan, entry->finding, text_format("%s!%s", path, entry->name));
    if (finding->fault.kind == FAULT_NONE)
        report_code(scan, finding->code, path);
    else
        report_fault(scan, &finding->fault, path);
}
