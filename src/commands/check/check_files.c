#include "commands/check/check_files.h"

#include "commands/check/files/stages.h"
#include "core/request/options.h"

enum { MOST_PATHS_NAMED = 4 };

// The members of a range depend on the files, which are yet to be read. So kernels are looked up
// for the members on every processor, and from the oldest toolkit on.
static Fleet fleet_for_any_files(const Request *request) {
    static const char *const PROCESSORS[] = {"amd64", "arm64"};
    Fleet fleet = {0};
    FOR_EACH (group, request->fleet)
        VEC_PUSH(fleet, *group);
    for (size_t i = 0; i < COUNT_OF(PROCESSORS); i++) {
        Request wider = request_for_files(request, PROCESSORS[i], releases_all().items[0].version);
        FOR_EACH (member, wider.fleet)
            if (member->range)
                VEC_PUSH(fleet, *member);
    }
    return fleet;
}

static Request request_for_scanned(const Request *request, ScannedFiles files) {
    const char *processor = NULL;
    Version toolkit = {0};
    FOR_EACH (file, files) {
        if (!text_equal(processor, "arm64"))
            processor = text_or(processor_of_file(&file->code), processor);
        toolkit = version_newer(toolkit, file->code.toolkit);
    }
    return request_for_files(request, processor, toolkit);
}

// An unpacked root counts as an image too, but offers no choice.
static bool platform_has_a_use(Images images, Fleet fleet) {
    FOR_EACH (image, images)
        if (image->platform)
            return true;
    FOR_EACH (group, fleet)
        if (group->range)
            return true;
    return false;
}

static const char *advice_without_gpu_code(Strings paths, PackageList packages) {
    FOR_EACH (path, paths)
        if (text_ends(*path, ".lock") || text_ends(*path, ".toml") ||
            (text_ends(*path, ".txt") && strstr(*path, "requirements")) ||
            text_ends(*path, "environment.yml"))
            return "ask what to tell the installer: gpuarch --for pip, --for uv or --for conda";
    FOR_EACH (package, packages)
        if ((*package)->is_scanned)
            return "install it with what it depends on, and check that environment";
    return "name the file that holds the kernels; it may be a library that this one loads";
}

static void report_nothing_found(Strings paths, const Scan *scan, Diagnostics *diags) {
    const char *names = strings_sentence(paths, "or", MOST_PATHS_NAMED);
    if (scan->unread.count)
        names = text_format("what could be read of %s", names);
    diag_add(diags, "no-gpu-code", "found no GPU code in %s, so nothing was checked", names)->fix =
        advice_without_gpu_code(paths, scan->records.packages);
}

Inspection check_paths(const CheckOrder *order, const Request *request, Diagnostics *diags) {
    Scan scan = {
        .diags = diags,
        .activity = "checking",
        .fleet = fleet_for_any_files(request),
        .platform = order->platform,
        .are_built = order->are_own,
        .skips_libraries = order->skips_libraries,
        .finds_packages = true,
        .wants_kernel_sets = request->consumer.builds_alternatives,
        .kernels = order->lists_every_kernel ? KERNELS_OF_ALL : KERNELS_OF_OWN_CODE,
    };
    scan_paths(&scan, order->paths);
    if (order->platform && !platform_has_a_use(scan.images, request->fleet) && can_go_on(diags))
        options_reject(diags,
                       "--platform is for an image or a range of GPUs, and neither was given",
                       "leave it out");

    Request adapted = request_for_scanned(request, scan.found);
    ImageFleets images = images_check(scan.images, &adapted, diags);
    Inspection inspection = inspection_make(&scan, order->paths, &adapted, &images);
    alternatives_choose(inspection.files, &adapted, diags);
    inspection_find_served(&inspection);
    file_advice_give(&inspection, &adapted);

    file_findings_report(&inspection, diags);
    inspection.compiler_rows = compilers_check(&scan, &images, order->machine, diags);
    kernel_findings_report(inspection.files, order->lists_every_kernel, diags);
    file_remarks_report(&inspection, diags);
    missing_libraries_report(scan.missing, &inspection, diags);
    bool lacks_cuda = torch_without_cuda_report(&scan.records, order->paths, &inspection, diags);
    bool has_findings = scan.found.count || inspection.compiler_rows.count || lacks_cuda;
    if (order->needs_gpu_code && !has_findings && can_go_on(diags))
        report_nothing_found(order->paths, &scan, diags);
    diag_apply_accepted(diags);
    return inspection;
}
