// `gpuarch slim`: drops the GPU code that the fleet cannot use.
#include "commands/check/check_files.h"
#include "commands/commands.h"
#include "commands/slim/slim.h"
#include "core/report/output.h"
#include "core/request/resolve.h"

static void reject_bad_slim_operands(const Options *options, Diagnostics *diags) {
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
}

// pip takes a wheel only under a wheel's name, so any other -o for one is a folder.
static bool output_is_a_folder(const Options *options) {
    const char *output = options->output;
    if (options->operands.count > 1 || path_is_folder(output) || text_ends(output, "/"))
        return true;
    return text_ends(options->operands.items[0], ".whl") && !text_ends(output, ".whl");
}

static void reject_bad_copy(const Options *options, const char *path, Strings earlier,
                            Diagnostics *diags) {
    bool lacks_folder = output_is_a_folder(options) && path_exists(options->output) &&
                        !path_is_folder(options->output);
    if (lacks_folder || text_equal(options->output, "-") ||
        (path_exists(path) && !path_is_file(path)))
        options_reject(diags, text_format("-o cannot write %s", path), "name a folder or a file");
    if (strings_contain(earlier, path))
        options_reject(diags, text_format("two files would both be copied to %s", path),
                       "run slim once for each, with another -o");
    // The request does the same for an -o that names a file.
    FOR_EACH (original, options->operands)
        if (output_is_a_folder(options) && path_same_file(*original, path))
            options_reject(diags, text_format("-o would overwrite %s, which is also read", path),
                           "give -o another folder");
}

// Where each operand is copied to. There are none without -o.
static Strings paths_of_copies(const Options *options, Diagnostics *diags) {
    Strings copies = {0};
    if (!options->output)
        return copies;
    FOR_EACH (original, options->operands) {
        const char *path = options->output;
        if (output_is_a_folder(options))
            path = path_join(options->output, path_name(*original));
        reject_bad_copy(options, path, copies, diags);
        VEC_PUSH(copies, path);
    }
    return copies;
}

// What is dropped cannot be brought back, so only a fleet that was named for this run decides.
static void reject_default_fleet(const FleetOrigin *origin, Diagnostics *diags) {
    FleetSource source = origin->source;
    bool is_default =
        source == FLEET_FROM_USER || source == FLEET_FROM_SITE || source == FLEET_FROM_EXEC;
    if (!is_default || origin->has_visible)
        return;
    const char *path = origin->inventories.items[0];
    options_reject(
        diags,
        text_format("slim changes files for good, so it takes %s only when it is named", path),
        text_format("add -i %s", text_shell_quoted(path)));
}

static bool fleet_has_chip(Fleet fleet, Capability cc) {
    FOR_EACH (group, fleet)
        if (capability_same_chip(group->cc, cc))
            return true;
    return false;
}

static Diagnostics find_local_losses(const Slimming *slimming, SlimOrders orders,
                                     const Request *request) {
    Diagnostics losses = diag_like(slimming->diags);
    if (request->origin.has_visible || !orders.count)
        return losses;
    LocalGpus gpus = gpus_find(&request->toolkit, LOOK_TO_COMPARE, &(Diagnostics){0});
    Fleet visible = gpus_fleet(&gpus);
    FOR_EACH (gpu, visible) {
        if (fleet_has_chip(slimming->needs.fleet, gpu->cc))
            continue;
        const char *path = in_place_first_loss(orders, &slimming->needs, gpu);
        if (path)
            diag_add(&losses, "slim-local",
                     "this machine's %s is not in the fleet, and loses its code, first in %s",
                     group_describe(gpu), path)
                ->fix = "add --local to keep it";
    }
    return losses;
}

// The warning is printed before anything changes. Under --strict, nothing does.
static SlimResults slim_in_place(Slimming *slimming, const Options *options,
                                 const Request *request) {
    SlimResults results = slim_first_results(slimming->inspection);
    SlimOrders orders = in_place_orders(slimming, results);
    Diagnostics losses = find_local_losses(slimming, orders, request);
    if (losses.count && request->policy.strict)
        slimming->is_dry_run = true;
    if (!slimming->is_dry_run)
        output_diagnostics(options, &losses);
    if (slimming->is_dry_run || text_equal(options->format, "json"))
        diag_merge(slimming->diags, &losses);

    in_place_run(slimming, orders);
    slim_report_results(slimming, results);
    slim_report_side_effects(slimming, results);
    return results;
}

static bool goes_to_copies(const Options *options) {
    FOR_EACH (path, options->operands)
        if (!options->output && !slim_is_wheel(*path))
            return false;
    return true;
}

// The libraries that a file needs may be the system's, and were not named.
static Inspection inspect_named_paths(const Options *options, const Request *request,
                                      Diagnostics *diags) {
    CheckOrder order = {
        .paths = options->operands,
        .platform = options->platform,
        .skips_libraries = true,
        .needs_gpu_code = true,
    };
    return check_paths(&order, request, diags);
}

int command_slim(const Options *options, Diagnostics *diags) {
    bool as_json = output_wants_json(options, diags);
    reject_bad_slim_operands(options, diags);
    Strings copies = paths_of_copies(options, diags);
    Request request = request_resolve(options, &(RequestHints){.fleet = NEED_STATED_FLEET}, diags);
    if (can_go_on(diags) && !options->dry_run && !copies.count)
        reject_default_fleet(&request.origin, diags);
    if (!can_go_on(diags))
        return (int)output_diagnostics(options, diags);

    if (!options->dry_run && !copies.count)
        in_place_remove_leftovers(options->operands);
    Inspection inspection = inspect_named_paths(options, &request, diags);
    Slimming slimming = {
        .inspection = &inspection,
        .needs = {inspection.fleet, &request.policy},
        .paths = options->operands,
        .is_dry_run = options->dry_run,
        .diags = diags,
    };
    SlimResults results = {0};
    if (!goes_to_copies(options))
        results = slim_in_place(&slimming, options, &request);
    else if (diag_status(diags) == STATUS_OK)
        results = slim_to_copies(&slimming, copies);
    diag_apply_strict(diags);

    // Here -o names the slimmed copy, and the report goes to standard output.
    Options printing = *options;
    printing.output = NULL;
    Page page = output_page(&printing);
    if (as_json)
        slim_report_json(&slimming, results, &page.text);
    else
        slim_report_page(&slimming, results, request.origin.text, &page);
    return (int)output_report(&printing, &page.text, diags);
}
