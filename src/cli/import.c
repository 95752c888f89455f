#include "cli/commands.h"
#include "cli/output.h"
#include "import/importers.h"
#include "import/survey_fold.h"
#include "import/survey_resolve.h"
#include "inventory/inventory.h"
#include "inventory/inventory_write.h"
#include "os/file.h"
#include "os/machine.h"

static void import_this_machine(Session *session, Survey *survey) {
    session_find_toolkit(session, SEARCH_AS_CMAKE, TOOLKIT_OPTIONAL);
    LocalGpus gpus = gpus_find(&session->request.toolkit, LOOK_AT_HARDWARE, &session->diags);
    if (!gpus.visible.count) {
        gpus_report_none(&gpus, "--local finds no GPU",
                         "run it on a GPU node, or import the scheduler's view: " SINFO_COMMAND,
                         &session->diags);
        return;
    }
    // Schedulers know a host by its short name.
    Node *node = survey_node(survey, text_until(machine_host_name(), "."));
    FOR_EACH (device, gpus.visible) {
        Card card = {.cc = device->cc, .count = 1, .from_driver = true};
        if (*device->name)
            card.name = device->name;
        node_count_card(survey, node, card);
    }
    node->driver = gpus.driver;
    node->cuda = gpus.level;
    node_set_cpu(node, machine_cpu());
    survey->input++;
}

static void import_inputs(Survey *survey) {
    FOR_EACH (path, survey->input_names) {
        Source *source = source_open(*path, survey->diags);
        if (source) {
            import_source(survey, source);
            source_close(source);
        }
    }
}

static void reject_risky_use(const Options *options, Strings inputs, Diagnostics *diags) {
    if (!options->operands.count && inputs.count && file_is_terminal(file_standard_input()))
        options_reject(diags, "there is nothing to import",
                       "pipe in: " SINFO_COMMAND "; or name files; or pass --local");
    Strings read = options->inventories;
    FOR_EACH (path, inputs)
        VEC_PUSH(read, *path);
    FOR_EACH (path, read)
        if (options->output && path_same_file(*path, options->output))
            options_reject(
                diags, text_format("-o would overwrite %s, which is also read", *path),
                "keep what you type in one file, such as site.yaml, and import into another");
}

static void report_no_gpu(const Survey *survey) {
    const char *message = "the input lists no node";
    if (survey->nodes.count)
        message = text_format("none of the %s in the input has an NVIDIA GPU",
                              text_counted(survey->nodes.count, "node"));
    diag_bad_input(survey->diags, NULL, message, "give the output of: " SINFO_COMMAND);
}

int command_import(Session *session) {
    const Options *options = session->options;
    Diagnostics *diags = &session->diags;
    Inventory site = {0};
    Survey survey = {.input_names = options->operands, .aliases = &site.aliases, .diags = diags};
    if (!options->operands.count && !options->local)
        VEC_PUSH(survey.input_names, "-");
    reject_risky_use(options, survey.input_names, diags);
    FOR_EACH (setting, options->policy)
        policy_apply(&session->request.policy, *setting, diags);
    if (session_is_sound(session))
        inventory_read_files(&site, options->inventories, diags);
    if (session_is_sound(session))
        import_inputs(&survey);
    if (options->local && session_is_sound(session))
        import_this_machine(session, &survey);
    if (!session_is_sound(session))
        return (int)output_diagnostics(options, diags);

    survey_resolve(&survey);
    Fleet fleet = survey_fold(&survey);
    if (!fleet.count) {
        report_no_gpu(&survey);
        return (int)output_diagnostics(options, diags);
    }
    Buffer inventory = {0};
    inventory_write(fleet, &site.aliases, &inventory);
    session_apply_strict(session);
    Status written = output_result(options, &inventory);
    Status status = output_diagnostics(options, diags);
    if (written != STATUS_OK)
        return (int)written;
    return (int)status;
}
