#include "read/scan/results.h"

#include "os/process.h"
#include "read/archive/file_type.h"
#include "read/scan/image/image.h"
#include "read/scan/loader/libraries.h"
#include "read/scan/scan.h"
#include "read/scan/walk.h"

// The loader's own folders hold what the system's packages put there.
static bool is_system_library(const ScannedFile *file) {
    const char *path = location_disk_path(file->location);
    return file->how == FOUND_NEEDED &&
           (text_starts(path, "/usr/lib") || text_starts(path, "/lib"));
}

bool file_may_be_own(const KnownLibrary *library) {
    return !library || library->maker != MAKER_NVIDIA;
}

static bool was_built_from_source(const Package *package) {
    // PyTorch's own index has served wheels that are named plain linux, with +cu in the version.
    if (package_is_torch(package) && strstr(package_title(package), "+cu"))
        return false;
    return package->is_own;
}

bool file_is_own(const ScannedFile *file) {
    const Package *package = file->package;
    if (!file_may_be_own(file->library))
        return false;
    if (file->is_built || (package && was_built_from_source(package)))
        return true;
    if (file->library)
        return false;
    if (!package)
        return !is_system_library(file);
    if (package_is_known(package))
        return false;
    return package->origin != ORIGIN_INDEX || file->how == FOUND_NAMED;
}

bool package_is_in_environment(const Package *package) {
    return package && package->manager != MANAGER_DPKG;
}

bool operand_is_environment(const char *operand, const Scan *scan) {
    FOR_EACH (file, scan->found)
        if (file->is_own && !file->package && !file->is_from_machine &&
            text_equal(file->operand, operand))
            return false;
    Location named = location_on_disk(operand);
    FOR_EACH (package, scan->records.packages)
        if (package_is_in_environment(*package) && (location_lies_in((*package)->root, named) ||
                                                    location_lies_in(named, (*package)->root)))
            return true;
    return false;
}

static const char *command_inside_sif(const char *path) {
    const char *program = text_or(path_real(process_own_path()), "gpuarch");
    const char *mount = text_format("%s:/gpuarch", program);
    return text_format(
        "apptainer exec --no-privs --containall --bind %s %s /gpuarch check --gpu GPUS /",
        text_shell_quoted(mount), text_shell_quoted(path));
}

// A published package carries data, fixtures and loose code that its users cannot change. Only its
// libraries are sure to be loaded.
static bool is_published_cargo(const ScannedFile *file) {
    if (!file->package || file->is_own || file->how == FOUND_NAMED)
        return false;
    return !name_is_of_library(name_without_compression(file->location.path));
}

// What the user asked for must be read, and what merely lies in a folder or an image need not be.
// So a wheel stays readable without libarchive, whatever archives it carries.
static Diagnostic *report_unread(Scan *scan, const Fault *fault, const ScannedFile *file) {
    const char *message = text_copy(fault->message);
    const char *reason = text_or(text_after(message, "not opened: "), message);
    VEC_PUSH(scan->unread, (Unread){file->location.text, reason});
    if (is_published_cargo(file) && fault->kind != FAULT_DENIED)
        return diag_add(scan->diags, "not-opened/published", "%s", message);
    if (fault->kind == FAULT_LACKS_LIBRARY && file->how == FOUND_NAMED)
        return diag_add(scan->diags, "not-opened/machine", "%s", message);
    if (fault->kind != FAULT_LACKS_LIBRARY && file->is_asked_for)
        return diag_add(scan->diags, "not-opened/named", "%s", message);
    return diag_add(scan->diags, "not-opened", "%s", message);
}

static bool fault_is_damage(const Fault *fault) {
    return fault->kind == FAULT_DAMAGED || fault->kind == FAULT_NO_END_MARK;
}

void results_add_fault(Scan *scan, const Fault *fault, Location location,
                       const ScanOrigin *origin) {
    const char *path = location.text;
    ScannedFile file = results_describe(scan, location, origin);
    if (fault->kind == FAULT_DENIED && !origin->is_in_system) {
        diag_bad_input(scan->diags, path, text_copy(fault->message), fault->fix);
        return;
    }
    Diagnostic *entry = NULL;
    if (fault_is_damage(fault))
        entry = diag_add(scan->diags, "damaged", "%s", fault->message);
    else if (fault->kind == FAULT_MACHINE)
        entry = diag_add(scan->diags, "damaged/machine", "%s", fault->message);
    else
        entry = report_unread(scan, fault, &file);
    entry->place = path;
    entry->fix = fault->fix;
    if (fault->fix == RUN_INSIDE_SIF)
        entry->detail = command_inside_sif(path);
}

size_t results_count(const Scan *scan) {
    return scan->state->files_met + scan->diags->count - diag_count(scan->diags, SEVERITY_NOTE);
}

void results_note_no_code(Scan *scan, const char *path) {
    diag_add(scan->diags, "no-gpu-code/one-path", "holds no GPU code")->place = path;
}

static void attach_package(const Scan *scan, ScannedFile *file) {
    file->package = records_package_of(&scan->records, file->location);
    if (file->needed_by.text)
        file->needer_package = records_package_of(&scan->records, file->needed_by);
    file->is_own = file_is_own(file);
}

ScannedFile results_describe(Scan *scan, Location location, const ScanOrigin *origin) {
    ScannedFile file = {
        .location = location,
        .how = origin->how,
        .is_asked_for = origin->is_asked_for,
        .operand = origin->operand,
        .container = origin->container,
        .needed_by = origin->needed_by,
        .is_built = scan->are_built && origin->how != FOUND_NEEDED,
        .library = library_find(location.path),
    };
    if (origin->how == FOUND_NEEDED && !origin->container)
        file.is_from_machine = !folders_cover(scan, location.path);
    if (scan->finds_packages && !origin->container)
        records_read_around(&scan->records, location.path);
    attach_package(scan, &file);
    return file;
}

void results_attach_packages(Scan *scan) {
    FOR_EACH (file, scan->found)
        attach_package(scan, file);
    FOR_EACH (file, scan->tied)
        attach_package(scan, file);
}

void results_read_record(Scan *scan, const ExaminedFile *examined, Location location) {
    if (scan->finds_packages && examined->text && !examined->fault)
        records_read(&scan->records, location, examined->text);
}

// A package may hold such a file for each GPU, and one note stands for all that are published.
static void report_intermediate_code(Scan *scan, const ScannedFile *file) {
    bool is_published = is_published_cargo(file);
    FOR_EACH (earlier, *scan->diags) {
        if (is_published && text_equal(earlier->code, "intermediate-code") && earlier->about) {
            earlier->detail = "likewise: more files of published packages";
            return;
        }
    }
    Diagnostic *entry =
        diag_add_about(scan->diags, "intermediate-code", is_published ? "published" : NULL,
                       "not judged: it holds only intermediate code, such as LTO IR");
    entry->place = file->location.text;
    entry->fix = is_published ? NULL : "check the program that it is linked into";
}

static void report_code(Scan *scan, ExaminedFile *examined, Location location,
                        const ScanOrigin *origin) {
    ScannedFile file = results_describe(scan, location, origin);
    file.code = file.is_own && examined->own_code ? *examined->own_code : examined->code;
    file.code.path = location.text;
    file.code.name = location_name(location);
    file.ties = examined->ties;
    if (file.ties)
        VEC_PUSH(scan->tied, file);
    if (file.code.shapes.count > 0) {
        examined->found_index = scan->found.count;
        VEC_PUSH(scan->found, file);
        scan->state->files_met++;
    } else if (file.code.unread_entries > 0) {
        report_intermediate_code(scan, &file);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): archives are opened to a limited depth
static void report_members(Scan *scan, const ExaminedFile *archive, Location location,
                           const ScanOrigin *origin) {
    ScanOrigin inside = {FOUND_IN_PACKAGE, origin->operand, .container = location.text,
                         .is_asked_for = origin->is_asked_for};
    for (const ExaminedMember *entry = archive->first_entry; entry; entry = entry->next)
        if (entry->examined && entry->examined->text)
            results_read_record(scan, entry->examined, location_in_archive(location, entry->name));
    for (const ExaminedMember *entry = archive->first_entry; entry; entry = entry->next)
        if (entry->examined)
            results_add(scan, entry->examined, location_in_archive(location, entry->name), &inside);
}

// Only folders below the named path count, since that may itself lie among test data.
static bool lies_in_test_data(Location location, const ScanOrigin *origin) {
    if (origin->how == FOUND_NAMED || origin->how == FOUND_NEEDED)
        return false;
    Strings names = {0};
    for (; location.archive; location = *location.archive)
        strings_add_all(&names, text_words(location.path, "/"));
    const char *below = location_below(location, location_on_disk(origin->operand));
    strings_add_all(&names, text_words(text_or(below, ""), "/"));
    return strings_contain(names, "testdata");
}

// Python ships broken tar archives for its tests, and Go also programs and libraries. Such a file
// is unread, or no image with those languages could pass.
static void report_own_fault(Scan *scan, const ExaminedFile *examined, Location location,
                             const ScanOrigin *origin) {
    Fault fault = *examined->fault;
    ScanOrigin met = *origin;
    bool is_test_data = lies_in_test_data(location, origin);
    if (is_test_data)
        met.is_asked_for = false;
    ScannedFile file = results_describe(scan, location, origin);
    bool may_be_fixture =
        !met.is_asked_for && (examined->is_tar || examined->is_untold_zip || is_test_data);
    bool is_program = examined->linkage || ending_of(location.path) == ENDING_UNKNOWN ||
                      text_ends_nocase(location.path, ".exe");
    bool is_loose = !is_program && is_published_cargo(&file);
    if (fault_is_damage(&fault) && (may_be_fixture || is_loose))
        fault.kind = FAULT_NOT_OPENED;
    results_add_fault(scan, &fault, location, &met);
}

static bool is_listed_as_unread(const Scan *scan, const char *path) {
    FOR_EACH (unread, scan->unread)
        if (text_equal(unread->path, path))
            return true;
    return false;
}

// NULL for a file that has been added without GPU code.
static ScannedFile *result_of_examined(const Scan *scan, const ExaminedFile *examined) {
    if (examined->found_index >= scan->found.count)
        return NULL;
    ScannedFile *file = &scan->found.items[examined->found_index];
    return file->location.text == examined->shown_at.text ? file : NULL;
}

void results_add_needer(Scan *scan, const ExaminedFile *library, Location needer) {
    ScannedFile *file = result_of_examined(scan, library);
    if (!file || !file->needer_package || records_package_of(&scan->records, needer))
        return;
    file->needed_by = needer;
    attach_package(scan, file);
}

// A file that was first met in a folder is still treated as named when it is named too.
static void report_again(Scan *scan, const ExaminedFile *examined, Location location,
                         const ScanOrigin *origin) {
    scan->state->files_met += examined->was_noticed;
    if (origin->how != FOUND_NAMED)
        return;
    if (examined->fault && is_listed_as_unread(scan, examined->shown_at.text))
        results_add_fault(scan, examined->fault, location, origin);
    ScannedFile *file = result_of_examined(scan, examined);
    if (!file)
        return;
    file->how = FOUND_NAMED;
    file->is_asked_for = true;
}

// NOLINTNEXTLINE(misc-no-recursion): archives are opened to a limited depth
static void report_first_time(Scan *scan, ExaminedFile *examined, Location location,
                              const ScanOrigin *origin) {
    if (examined->first_entry && image_report_archive(scan, examined, location, origin)) {
        report_members(scan, examined, location, origin);
        return;
    }
    // Past a limit, the members that happened to come first would only mislead.
    if (!examined->fault || examined->fault->kind != FAULT_PAST_LIMIT)
        report_members(scan, examined, location, origin);
    if (examined->fault) {
        report_own_fault(scan, examined, location, origin);
        return;
    }
    report_code(scan, examined, location, origin);

    if (examined->linkage && origin->how != FOUND_NEEDED)
        libraries_add(scan, examined->linkage, location, origin);
}

// NOLINTNEXTLINE(misc-no-recursion): archives are opened to a limited depth
void results_add(Scan *scan, ExaminedFile *examined, Location location, const ScanOrigin *origin) {
    if (examined->shown_at.text) {
        report_again(scan, examined, location, origin);
        return;
    }
    size_t results_before = scan->found.count + scan->diags->count;
    examined->shown_at = location;
    report_first_time(scan, examined, location, origin);
    examined->was_noticed = scan->found.count + scan->diags->count > results_before;
}

// NOLINTNEXTLINE(misc-no-recursion): archives are opened to a limited depth
void results_forget(ExaminedFile *examined) {
    examined->shown_at = (Location){0};
    for (const ExaminedMember *entry = examined->first_entry; entry; entry = entry->next)
        if (entry->examined)
            results_forget(entry->examined);
}
