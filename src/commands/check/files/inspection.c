#include "commands/check/files/inspection.h"

#include "commands/check/files/alternatives.h"
#include "commands/check/files/file_advice.h"
#include "commands/check/files/file_check.h"
#include "commands/check/files/file_findings.h"
#include "commands/check/files/file_remarks.h"
#include "commands/check/files/image_check.h"
#include "commands/check/files/kernel_findings.h"

// The loader's own folders hold what the system's packages put there.
static bool is_system_library(const ScannedFile *file) {
    const char *path = file->code.path;
    return file->how == FOUND_NEEDED &&
           (text_starts(path, "/usr/lib") || text_starts(path, "/lib"));
}

bool file_is_own(const ScannedFile *file, const Package *package) {
    const KnownLibrary *library = library_find(file->code.path);
    if (library && library->maker == MAKER_NVIDIA)
        return false;
    // PyTorch's own index has served wheels that are named plain linux, with +cu in the version.
    if (package && package_is_torch(package) && strstr(package_title(package), "+cu"))
        return false;
    if (package)
        return package->is_own;
    return !library && !is_system_library(file);
}

bool file_seems_own(const ScannedFile *file) {
    const char *path = file->code.path;
    if (library_find(path) || strstr(path, "site-packages/") || strstr(path, "dist-packages/"))
        return false;
    if (file->how == FOUND_NAMED)
        return true;
    if (strstr(path, ".whl!"))
        return names_own_wheel(path);
    // A library in a folder may be conda's. It can be read again, unlike one in an image.
    bool is_installed_library = strstr(path, "/lib/") || strstr(path, "/Library/");
    return file->container || !is_installed_library;
}

bool file_is_used(const InspectedFile *file, size_t group) {
    return !file->passed_over || !file->passed_over[group];
}

bool file_is_extra(const InspectedFile *file) {
    return file->torch && file->library && file->library->only_for &&
           file->found->how != FOUND_NAMED;
}

Outcome file_outcome(const InspectedFile *file, size_t group) {
    return outcome_with_advice(file->check.outcomes.items[group], file->advice);
}

static bool counts_before(const InspectedFile *file, const InspectedFile *other, size_t group) {
    if (file_is_extra(file) != file_is_extra(other))
        return file_is_extra(other);
    Verdict verdict = file->check.outcomes.items[group].judgement.verdict;
    Verdict other_verdict = other->check.outcomes.items[group].judgement.verdict;
    if (verdict != other_verdict)
        return verdict > other_verdict;
    return file->check.bytes > other->check.bytes;
}

const InspectedFile *subject_worst(const Subject *subject, size_t group) {
    const InspectedFile *worst = NULL;
    FOR_EACH (each, subject->files)
        if (file_is_used(*each, group) && (!worst || counts_before(*each, worst, group)))
            worst = *each;
    return worst;
}

static InspectedFiles judge_files(const Evidence *evidence, const Request *request,
                                  const ImageFleets *images) {
    InspectedFiles files = {0};
    VerdictCache cache = {0};
    FOR_EACH (found, evidence->files) {
        InspectedFile file = {
            .found = found,
            .package = records_package_of(evidence->records, found->code.path),
            .library = library_find(found->code.path),
        };
        file.is_own = file_is_own(found, file.package);
        file.torch = records_torch_beside(evidence->records, file.package);
        // The features are those that the user's own code needs.
        Features required = {0};
        if (file.is_own || found->how == FOUND_NAMED)
            required = request->policy.required;
        Fleet fleet = image_fleet_for(images, found->code.path);
        file.check = verdict_cache_check(&cache, &found->code, fleet, required);
        VEC_PUSH(files, file);
    }
    return files;
}

static Subject *subject_of_package(Map *by_key, const Package *package) {
    const char *key = text_format("%s\n%s", package->root, package_title(package));
    Subject *subject = map_get(by_key, key);
    if (!subject) {
        subject = arena_alloc(sizeof *subject);
        subject->package = package;
        map_set(by_key, key, subject);
    }
    return subject;
}

static Subjects gather_subjects(InspectedFiles files) {
    VEC(Subject *) in_order = {0};
    Map by_key = {0};
    FOR_EACH (file, files) {
        Subject *subject;
        if (file->package && file->found->how != FOUND_NAMED)
            subject = subject_of_package(&by_key, file->package);
        else
            subject = arena_alloc(sizeof *subject);
        if (!subject->files.count)
            VEC_PUSH(in_order, subject);
        VEC_PUSH(subject->files, file);
    }
    Subjects subjects = {0};
    FOR_EACH (subject, in_order)
        VEC_PUSH(subjects, **subject);
    return subjects;
}

Inspection inspection_make(const Evidence *evidence, const Request *request, Diagnostics *diags) {
    Inspection inspection = {
        .fleet = request->fleet,
        .files_read = evidence->files_read,
        .unread = evidence->unread,
    };
    ImageFleets images = images_check(evidence->images, request, diags);
    inspection.files = judge_files(evidence, request, &images);
    inspection.subjects = gather_subjects(inspection.files);
    alternatives_choose(inspection.files, request, diags);
    FOR_EACH (subject, inspection.subjects)
        alternatives_skip_specialised(subject, request->fleet, diags);
    file_advice_give(inspection.files, request);

    file_findings_report(&inspection, diags);
    if (evidence->lists_every_kernel)
        kernel_findings_list_all(inspection.files, diags);
    else
        kernel_findings_report(inspection.files, diags);
    file_remarks_report(&inspection, diags);
    torch_without_cuda_report(evidence, &inspection, diags);
    missing_libraries_report(evidence->missing, &inspection, diags);
    return inspection;
}
