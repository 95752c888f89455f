#include "commands/check/check_files.h"

#include "commands/check/files/file_remarks.h"
#include "core/request/options.h"
#include "read/scan/ownership.h"
#include "read/scan/scan.h"

enum { MOST_PATHS_NAMED = 4 };

static void report_nothing_found(const CheckOrder *order, const Scan *scan, Diagnostics *diags) {
    const char *paths = strings_sentence(order->paths, "or", MOST_PATHS_NAMED);
    if (scan->unread.count)
        paths = text_format("what could be read of %s", paths);
    diag_add(diags, "no-gpu-code", "found no GPU code in %s, so nothing was checked", paths)->fix =
        "name the file that holds the kernels; it may be a library that this one loads";
}

// An unpacked root counts as an image too, but offers no choice.
static bool has_image_with_platform(Images images) {
    FOR_EACH (image, images)
        if (image->platform)
            return true;
    return false;
}

Inspection check_paths(const CheckOrder *order, const Request *request, Diagnostics *diags) {
    Scan scan = {
        .diags = diags,
        .activity = "checking",
        .fleet = request->fleet,
        .platform = order->platform,
        .skips_libraries = order->skips_libraries,
        .finds_packages = true,
        .kernels = order->lists_every_kernel ? KERNELS_OF_ALL : KERNELS_OF_OWN_CODE,
    };
    scan_paths(&scan, order->paths);
    FOR_EACH (file, scan.found)
        if (order->are_own && file->how != FOUND_NEEDED)
            file->is_own = file_may_be_own(file->library);

    if (order->platform && !has_image_with_platform(scan.images) && can_go_on(diags))
        options_reject(diags, "--platform chooses among images, and none was given",
                       "leave it out");
    Evidence evidence = {
        .scan = &scan,
        .machine = order->machine,
        .operands = order->paths,
        .files = scan.found,
        .images = scan.images,
        .missing = scan.missing,
        .unread = scan.unread,
        .files_read = scan.files_read,
        .records = &scan.records,
        .lists_every_kernel = order->lists_every_kernel,
    };
    Inspection inspection = inspection_make(&evidence, request, diags);
    if (order->needs_gpu_code && !scan.found.count && !inspection.compiler_rows.count &&
        can_go_on(diags) && !has_torch_without_cuda(&evidence))
        report_nothing_found(order, &scan, diags);
    diag_apply_accepted(diags);
    return inspection;
}
