#include "core/request/options.h"

#include "core/consumer/typed_list.h"
#include "core/report/formats.h"

static const char *const COMMAND_NAMES[COMMAND_COUNT] = {"flags",  "explain", "check", "import",
                                                         "doctor", "exec",    "slim"};

const char *command_name(Command command) {
    return COMMAND_NAMES[command];
}

void options_reject(Diagnostics *diags, const char *message, const char *fix) {
    diag_add(diags, "usage", "%s", message)->fix = fix;
}

bool options_set_policy(const Options *options, const char *key) {
    FOR_EACH (setting, options->policy)
        if (text_equal(setting->key, key))
            return true;
    return false;
}

bool can_go_on(const Diagnostics *diags) {
    return diag_status(diags) <= STATUS_UNSERVED;
}

bool has_bad_input(const Diagnostics *diags) {
    return diag_status(diags) == STATUS_INPUT;
}

static void reject_toolkit_conflicts(const Options *options, const Policy *policy,
                                     Diagnostics *diags) {
    if (options->nvcc && options_set_policy(options, "cuda"))
        options_reject(diags, "--nvcc and --cuda each name a toolkit", "give one of them");
    bool asks_to_run = policy->verify == VERIFY_RUN && options_set_policy(options, "verify");
    if (version_known(policy->cuda) && !options->nvcc && (options->kernel || asks_to_run))
        options_reject(
            diags,
            "--kernel and --verify run need an installed toolkit, but --cuda plans without one",
            "use --nvcc in place of --cuda");
    if (options->kernel_options.count && !options->kernel)
        options_reject(diags, "-I and -D are for --kernel",
                       "add --kernel FILE; an inventory is named with -i");
}

static void reject_check_conflicts(const Options *options, Diagnostics *diags) {
    if (options->archs && (options->kernels || options->no_libraries))
        options_reject(diags, "--kernels and --no-libraries are for files, not --archs",
                       "check the list and the files in separate runs");
    if (options->command == COMMAND_CHECK && options->project && !options->archs)
        options_reject(diags, "--for says whose list --archs is, and files have none",
                       "leave --for out");
    if (options->no_check && options->fail_fast)
        options_reject(diags, "--fail-fast stops at a wrong compile, but --no-check watches none",
                       "give one of them");
    if (options->no_check && options->built.count)
        options_reject(diags, "--built names what to judge, but --no-check judges nothing",
                       "give one of them");
}

static bool format_is_for_a_package(const Format *format) {
    if (format->reader->package || text_equal(format->name, "json"))
        return true;
    if (!format->variables)
        return false;
    ListVariables variables = list_variables_for(format->variables);
    FOR_EACH (variable, variables)
        if (variable->consumer->package)
            return true;
    return false;
}

// Only `flags` and `check` can lack such a list. The other commands always use PyTorch's release.
static bool has_list_for_a_package(const Options *options) {
    if (options->project)
        return true;
    if (options->command == COMMAND_FLAGS) {
        const Format *format = format_find(text_or(options->format, "gencode"));
        return !format || format_is_for_a_package(format);
    }
    if (options->command != COMMAND_CHECK)
        return true;
    if (!options->archs)
        return false;
    const Consumer *reader = typed_list_identify(options->archs).consumer;
    return reader->package || reader == &CONSUMER_DOTTED;
}

// An option that merely has no effect gets a note and not an error, so that a script can pass one
// set of options to several runs.
static void note_idle_options(const Options *options, const Policy *policy, Diagnostics *diags) {
    FOR_EACH (name, options->replaced)
        diag_add(diags, "option-unused", "--%s was given more than once; the last value counts",
                 *name);
    bool names_torch = options->python || options_set_policy(options, "torch");
    if (names_torch && !has_list_for_a_package(options))
        diag_add(diags, "option-unused",
                 "--torch and --python affect only a list that PyTorch reads");
    else if (options->python && version_known(policy->torch) && options->command != COMMAND_DOCTOR)
        diag_add(diags, "option-unused",
                 "--python is not asked, since the PyTorch release is stated as %s",
                 version_text(policy->torch));
    if (options->archs && options_set_policy(options, "allow-partial"))
        diag_add(diags, "option-unused", "--allow-partial affects only files, not --archs");
}

void options_report_conflicts(const Options *options, const Policy *policy, Diagnostics *diags) {
    reject_toolkit_conflicts(options, policy, diags);
    reject_check_conflicts(options, diags);
    note_idle_options(options, policy, diags);
}
