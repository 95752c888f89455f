// `gpuarch import`: reads the inputs, and writes the inventory.
#include "commands/commands.h"
#include "commands/import/earlier_inventory.h"
#include "commands/import/import.h"
#include "commands/import/resolve.h"
#include "commands/import/unused_lines.h"
#include "core/inventory/inventory.h"
#include "core/inventory/inventory_write.h"
#include "core/report/output.h"
#include "core/request/toolkit_choice.h"
#include "os/file.h"
#include "os/machine.h"

static void import_this_machine(const Options *options, Survey *survey) {
    Diagnostics *diags = survey->diags;
    Toolkit toolkit = toolkit_choose(options, &(RequestHints){0}, &(Policy){0}, diags);
    LocalGpus gpus = gpus_find(&toolkit, LOOK_AT_HARDWARE, diags);
    if (!gpus.visible.count) {
        gpus_report_none(&gpus, "--local finds no GPU",
                         "run it on a GPU node, or import the scheduler's view: " SINFO_COMMAND,
                         diags);
        return;
    }
    survey->view++;
    // Schedulers know a host by its short name.
    SurveyNode *node = survey_node(survey, text_until(machine_host_name(), "."));
    FOR_EACH (device, gpus.visible) {
        Card card = {.cc = device->cc, .count = 1, .from_driver = true};
        if (*device->name)
            card.name = device->name;
        node_count_card(survey, node, card);
    }
    node->driver = gpus.driver;
    node->cuda = gpus.level;
    node_set_cpu(node, machine_cpu());
}

static bool was_included(const Survey *survey, const char *path) {
    FOR_EACH (included, survey->included)
        if (path_same_file(*included, path))
            return true;
    return false;
}

static void import_inputs(const Options *options, Survey *survey) {
    FOR_EACH (path, survey->inputs) {
        Source *source = was_included(survey, *path) ? NULL : source_open(*path, survey->diags);
        if (source) {
            import_source(survey, source);
            source_close(source);
        }
    }
    if (survey->included.count && can_go_on(survey->diags))
        output_file_protect_inputs(options, survey->included, survey->diags);
}

static void reject_risky_use(const Options *options, Diagnostics *diags) {
    if (!options->operands.count && !options->local && file_is_terminal(file_standard_input()))
        options_reject(diags, "there is nothing to import",
                       "pipe in: " SINFO_COMMAND "; or name files; or pass --local");
    output_file_protect_inputs(options, (Strings){0}, diags);
}

// A name such as /dev/stdout stands for a stream, even where a file is behind it.
static bool replaces_a_file(const Options *options) {
    const char *output = options->output;
    return output && !text_equal(output, "-") && path_is_file(output) &&
           !text_starts(output, "/dev/std") && !text_starts(output, "/dev/fd/") &&
           !text_starts(output, "/proc/");
}

// The file that -o names is read apart, also where -i names it.
static void read_site_files(const Options *options, Inventory *site, Diagnostics *diags) {
    Strings paths = {0};
    FOR_EACH (path, options->inventories)
        if (!replaces_a_file(options) || !path_same_file(*path, options->output))
            VEC_PUSH(paths, *path);
    inventory_read_files(site, paths, diags);
}

static void note_what_is_not_copied(const Inventory *site, Diagnostics *diags) {
    if (!site->groups.count && !site->policy.count && !site->accepted.count)
        return;
    Diagnostic *note = diag_add(
        diags, "option-unused",
        "import takes only the aliases of -i, not its groups, policy or accepted findings");
    note->fix = "when planning, pass both files with -i";
}

static void report_no_gpu(const Survey *survey) {
    const char *message = "the input lists no node and no GPU";
    if (survey->nodes.count)
        message = text_format("none of the %s in the input has an NVIDIA GPU",
                              text_counted(survey->nodes.count, "node"));
    diag_bad_input(survey->diags, NULL, message, COMMANDS_TO_RUN);
}

int command_import(const Options *options, Diagnostics *diags) {
    Inventory site = {0};
    Survey survey = {.aliases = &site.aliases, .inputs = options->operands, .diags = diags};
    if (!options->operands.count && !options->local)
        VEC_PUSH(survey.inputs, "-");
    reject_risky_use(options, diags);
    Policy policy = {0};
    FOR_EACH (setting, options->policy)
        policy_apply(&policy, *setting, diags);
    policy_set_grading(&policy, diags);
    if (can_go_on(diags))
        read_site_files(options, &site, diags);
    EarlierInventory earlier = {0};
    if (can_go_on(diags) && replaces_a_file(options))
        earlier = earlier_inventory_read(options->output, options->replace, diags);
    earlier_inventory_lend_aliases(&earlier, &site.aliases);
    if (can_go_on(diags))
        import_inputs(options, &survey);
    if (options->local && can_go_on(diags))
        import_this_machine(options, &survey);
    if (!can_go_on(diags))
        return (int)output_diagnostics(options, diags);

    note_what_is_not_copied(&site, diags);
    survey_resolve(&survey);
    if (!options->replace)
        earlier_inventory_lend_drivers(&earlier, &survey);
    Fleet fleet = survey_fold(&survey);
    Strings missing = unused_lines_judge(&survey, fleet);
    if (!fleet.count)
        report_no_gpu(&survey);
    else if (earlier.path && !options->replace)
        earlier_inventory_protect(&earlier, &survey, fleet);
    if (diag_status(diags) == STATUS_INPUT)
        return (int)output_diagnostics(options, diags);

    Buffer inventory = {0};
    inventory_write(fleet, &(Aliases){0}, &inventory);
    inventory_write_missing(missing, &inventory);
    earlier_inventory_write_kept(&earlier, fleet, &site.aliases, &inventory);
    diag_apply_strict(diags);
    Status written = output_result(options, &inventory);
    Status status = output_diagnostics(options, diags);
    return (int)(written == STATUS_OK ? status : written);
}
