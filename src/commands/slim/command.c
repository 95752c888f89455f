// `gpuarch slim`: drops the GPU code that the fleet cannot use.
#include "commands/slim/slim.h"
#include "core/request/resolve.h"

#include "commands/check/check_files.h"
#include "commands/commands.h"
#include "commands/slim/jobs.h"
#include "commands/slim/report.h"
#include "core/report/output.h"

static void reject_bad_operands(const Options *options, Diagnostics *diags) {
    if (!options->operands.count)
        options_reject(diags, "slim needs a file or a folder",
                       "for example: gpuarch slim /opt/venv");
    FOR_EACH (path, options->operands) {
        if (text_equal(*path, "-"))
            options_reject(diags, "slim does not read standard input", "name a file or a folder");
        else if (!options->output && !options->dry_run && slim_is_wheel(*path))
            options_reject(diags, text_format("%s is a wheel, which is slimmed to a copy", *path),
                           "add -o FOLDER or -o FILE");
        else if (options->output && path_is_folder(*path))
            options_reject(diags,
                           text_format("-o is for a file or a wheel, but %s is a folder", *path),
                           "copy the folder, and slim the copy without -o");
    }
    if (options->output && options->operands.count > 1)
        options_reject(diags, "-o is for one file or wheel", "run slim once for each");
}

// pip takes a wheel only under a wheel's name, so any other -o for one is a folder.
static bool names_a_folder(const char *output, const char *original) {
    if (path_is_folder(output) || text_ends(output, "/"))
        return true;
    return text_ends(original, ".whl") && !text_ends(output, ".whl");
}

static const char *path_of_copy(const Options *options, Diagnostics *diags) {
    const char *output = options->output;
    if (!output || options->operands.count != 1)
        return output;
    const char *original = options->operands.items[0];
    bool can_be_written = !text_equal(output, "-");
    const char *path = output;
    if (names_a_folder(output, original)) {
        can_be_written &= path_is_folder(output) || !path_exists(output);
        path = path_join(output, path_name(original));
    }
    if (!can_be_written || (path_exists(path) && !path_is_file(path)))
        options_reject(diags, text_format("-o cannot write %s", path), "name a folder or a file");
    return path;
}

static void show_progress(size_t file_number, const char *path) {
    progress_show("slimming", file_number, path);
}

static bool goes_to_a_copy(const Options *options) {
    return options->output ||
           (options->operands.count == 1 && slim_is_wheel(options->operands.items[0]));
}

static SlimResults slim_paths(const Options *options, const Request *request, Diagnostics *diags) {
    // The libraries that a file needs may be the system's, and were not named.
    CheckOrder order = {.paths = options->operands, .skips_libraries = true};
    Inspection inspection = check_paths(&order, request, diags);
    Slimming slimming = {
        .inspection = &inspection,
        .policy = &request->policy,
        .paths = options->operands,
        .is_dry_run = options->dry_run,
        .progress = show_progress,
        .side_by_side = slim_jobs_run,
        .diags = diags,
    };
    SlimResults results = {0};
    if (!goes_to_a_copy(options))
        results = slim_in_place(&slimming);
    else if (diag_status(diags) == STATUS_OK)
        results = slim_to_copy(&slimming, options->output);
    progress_clear();
    return results;
}

int command_slim(const Options *given, Diagnostics *diags) {
    Options own = *given;
    Options *options = &own;
    bool as_json = output_wants_json(options, diags);
    reject_bad_operands(options, diags);
    options->output = path_of_copy(options, diags);
    // What is dropped cannot be brought back, so the GPU that happens to be here never decides.
    Request request = request_resolve(options, &(RequestHints){.fleet = NEED_STATED_FLEET}, diags);
    if (!can_go_on(diags))
        return (int)output_diagnostics(options, diags);

    SlimReport report = {
        .results = slim_paths(options, &request, diags),
        .fleet = request.fleet,
        .fleet_origin = request.origin.text,
        .policy = &request.policy,
        .is_dry_run = options->dry_run,
        .diags = diags,
    };
    diag_apply_strict(diags);
    // Here -o names the slimmed copy, and the report goes to standard output.
    options->output = NULL;
    Page page = output_page(options);
    if (as_json)
        slim_report_json(&report, &page.text);
    else
        slim_report_page(&report, &page);
    return (int)output_report(options, &page.text, diags);
}
