#include "commands/check/files/inspection.h"

#include "commands/check/files/alternatives.h"
#include "commands/check/files/file_advice.h"
#include "commands/check/files/file_check.h"
#include "commands/check/files/file_findings.h"
#include "commands/check/files/file_remarks.h"
#include "commands/check/files/image_check.h"
#include "commands/check/files/kernel_findings.h"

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
            .package = found->package,
            .library = found->library,
            .is_own = found->is_own,
        };

        file.torch = records_torch_beside(evidence->records, file.package);
        // The features are those that the user's own code needs.
        Features required = {0};
        if (file.is_own || found->how == FOUND_NAMED)
            required = request->policy.required;
        Fleet fleet = image_fleet_for(images, found->location);
        file.check = verdict_cache_check(&cache, &found->code, fleet, required);
        VEC_PUSH(files, file);
    }
    return files;
}

static Subject *subject_of_package(Map *by_key, const Package *package) {
    const char *key = text_format("%s\n%s", package->root.text, package_title(package));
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
    inspection.packages = evidence->records->packages;
    inspection.compiler_rows = compilers_check(evidence->scan, &images, evidence->machine, diags);
    if (evidence->lists_every_kernel)
        kernel_findings_list_all(inspection.files, diags);
    else
        kernel_findings_report(inspection.files, diags);
    file_remarks_report(&inspection, diags);
    torch_without_cuda_report(evidence, &inspection, diags);
    missing_libraries_report(evidence->missing, &inspection, diags);
    return inspection;
}

Outcomes inspection_outcomes(const Inspection *inspection) {
    Subject all = {0};
    FOR_EACH (file, inspection->files)
        VEC_PUSH(all.files, file);
    Outcomes outcomes = {0};
    for (size_t group = 0; all.files.count && group < inspection->fleet.count; group++)
        VEC_PUSH(outcomes, file_outcome(subject_worst(&all, group), group));
    return outcomes;
}
