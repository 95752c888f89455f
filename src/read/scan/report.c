#include "read/scan/report.h"

#include "os/process.h"
#include "read/archive/file_type.h"
#include "read/scan/image/image.h"
#include "read/scan/loader/libraries.h"
#include "read/scan/records.h"

static const char *command_inside_sif(const char *path) {
    const char *program = text_or(path_real(process_own_path()), "gpuarch");
    const char *mount = text_format("%s:/gpuarch", program);
    return text_format(
        "apptainer exec --no-privs --containall --bind %s %s /gpuarch check --gpu GPUS /",
        text_shell_quoted(mount), text_shell_quoted(path));
}

// What the user asked for must be read, and what merely lies in a folder or an image need not be.
// So a wheel stays readable without libarchive, whatever archives it carries.
static Diagnostic *report_unread(Scan *scan, const Fault *fault, const char *path,
                                 const ScanOrigin *origin) {
    const char *message = text_copy(fault->message);
    VEC_PUSH(scan->unread, (Unread){path, text_or(text_after(message, "not opened: "), message)});
    if (fault->kind == FAULT_LACKS_LIBRARY && origin->how == FOUND_NAMED)
        return diag_add(scan->diags, "not-opened/machine", "%s", message);
    if (fault->kind != FAULT_LACKS_LIBRARY && origin->is_asked_for)
        return diag_add(scan->diags, "not-opened/named", "%s", message);
    return diag_add(scan->diags, "not-opened", "%s", message);
}

static bool leaves_unread(const Fault *fault) {
    return fault->kind == FAULT_NOT_OPENED || fault->kind == FAULT_PAST_LIMIT ||
           fault->kind == FAULT_LACKS_LIBRARY;
}

void report_fault(Scan *scan, const Fault *fault, const char *path, const ScanOrigin *origin) {
    if (fault->kind == FAULT_DENIED && !origin->is_in_system) {
        diag_bad_input(scan->diags, path, text_copy(fault->message), fault->fix);
        return;
    }
    Diagnostic *entry = NULL;
    if (leaves_unread(fault) || fault->kind == FAULT_DENIED)
        entry = report_unread(scan, fault, path, origin);
    else if (fault->kind == FAULT_MACHINE)
        entry = diag_add(scan->diags, "damaged/machine", "%s", fault->message);
    else
        entry = diag_add(scan->diags, "damaged", "%s", fault->message);
    entry->place = path;
    entry->fix = fault->fix;
    if (fault->fix == RUN_INSIDE_SIF)
        entry->detail = command_inside_sif(path);
}

size_t report_count(const Scan *scan) {
    return scan->state->files_met + scan->diags->count - diag_count(scan->diags, SEVERITY_NOTE);
}

void report_no_code(Scan *scan, const char *path) {
    diag_add(scan->diags, "no-gpu-code/one-path", "holds no GPU code")->place = path;
}

static void report_code(Scan *scan, const Finding *finding, const char *path,
                        const ScanOrigin *origin) {
    ScannedFile file = {
        .code = finding->code,
        .how = origin->how,
        .operand = origin->operand,
        .container = origin->container,
        .needed_by = origin->needed_by,
        .file_size = finding->size,
    };
    file.code.path = path;
    if (finding->linkage) {
        file.soname = finding->linkage->soname;
        file.runpath = text_or(finding->linkage->runpath, finding->linkage->rpath);
    }
    if (file.code.shapes.count > 0) {
        VEC_PUSH(scan->found, file);
        scan->state->files_met++;
    } else if (file.code.unread_entries > 0) {
        Diagnostic *entry = diag_add(scan->diags, "intermediate-code",
                                     "not judged: it holds only intermediate code, such as LTO IR");
        entry->place = path;
        entry->fix = "check the program that it is linked into";
    }
}

// NOLINTNEXTLINE(misc-no-recursion): archives are opened to a limited depth
static void report_members(Scan *scan, const Finding *archive, const char *path,
                           const ScanOrigin *origin) {
    ScanOrigin inside = {FOUND_IN_PACKAGE, origin->operand, .container = path,
                         .is_asked_for = origin->is_asked_for};
    for (const ExaminedMember *entry = archive->first_entry; entry; entry = entry->next) {
        if (entry->finding)
            report_finding(scan, entry->finding, text_format("%s!%s", path, entry->name), &inside);
    }
}

// Only folders below the named path count, since that may itself lie among test data.
static bool lies_in_test_data(const char *path, const ScanOrigin *origin) {
    const char *below = text_after(path, origin->operand);
    if (!below || origin->how == FOUND_NAMED || origin->how == FOUND_NEEDED)
        return false;
    return strings_contain(text_words(below, "/\\!"), "testdata");
}

// Python ships broken tar archives for its tests, and Go also programs and libraries. Such a file
// is unread, or no image with those languages could pass.
static void report_own_fault(Scan *scan, const Finding *finding, const char *path,
                             const ScanOrigin *origin) {
    Fault fault = *finding->fault;
    ScanOrigin met = *origin;
    bool is_test_data = lies_in_test_data(path, origin);
    if (is_test_data)
        met.is_asked_for = false;
    bool is_damage = fault.kind == FAULT_DAMAGED || fault.kind == FAULT_NO_END_MARK;
    if (is_damage && !met.is_asked_for &&
        (finding->is_tar || finding->is_untold_zip || is_test_data))
        fault.kind = FAULT_NOT_OPENED;
    report_fault(scan, &fault, path, &met);
}

static bool is_listed_as_unread(const Scan *scan, const char *path) {
    FOR_EACH (unread, scan->unread) {
        if (text_equal(unread->path, path))
            return true;
    }
    return false;
}

// A file that was first met in a folder is still treated as named when it is named too.
static void report_again(Scan *scan, const Finding *finding, const char *path,
                         const ScanOrigin *origin) {
    scan->state->files_met += finding->was_noticed;
    if (origin->how != FOUND_NAMED)
        return;
    if (finding->fault && is_listed_as_unread(scan, finding->shown_path))
        report_fault(scan, finding->fault, path, origin);
    if (!finding->fault && finding->code.shapes.count > 0)
        scan->found.items[finding->found_index].how = FOUND_NAMED;
}

// NOLINTNEXTLINE(misc-no-recursion): archives are opened to a limited depth
static void report_first_time(Scan *scan, Finding *finding, const char *path,
                              const ScanOrigin *origin) {
    if (finding->first_entry && image_report_archive(scan, finding, path, origin)) {
        report_members(scan, finding, path, origin);
        return;
    }
    // Past a limit, the members that happened to come first would only mislead.
    if (!finding->fault || finding->fault->kind != FAULT_PAST_LIMIT)
        report_members(scan, finding, path, origin);
    if (finding->fault) {
        report_own_fault(scan, finding, path, origin);
        return;
    }
    finding->found_index = scan->found.count;
    report_code(scan, finding, path, origin);
    if (finding->text)
        records_add_text(scan, path, finding->text, (size_t)finding->size);
    if (finding->linkage && origin->how != FOUND_NEEDED)
        libraries_add(scan, finding->linkage, path, origin);
}

// NOLINTNEXTLINE(misc-no-recursion): archives are opened to a limited depth
void report_finding(Scan *scan, Finding *finding, const char *path, const ScanOrigin *origin) {
    if (finding->shown_path) {
        report_again(scan, finding, path, origin);
        return;
    }
    size_t results_before = scan->found.count + scan->diags->count;
    finding->shown_path = path;
    report_first_time(scan, finding, path, origin);
    finding->was_noticed = scan->found.count + scan->diags->count > results_before;
}

// NOLINTNEXTLINE(misc-no-recursion): archives are opened to a limited depth
void report_forget(Finding *finding) {
    finding->shown_path = NULL;
    for (const ExaminedMember *entry = finding->first_entry; entry; entry = entry->next) {
        if (entry->finding)
            report_forget(entry->finding);
    }
}
