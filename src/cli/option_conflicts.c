#include "cli/option_conflicts.h"

static void reject_toolkit_conflicts(const Options *options, const Policy *policy,
                                     Diagnostics *diags) {
    if (options->nvcc && options_set_policy(options, "cuda"))
        options_reject(diags, "--nvcc and --cuda each name a toolkit", "give one of them");
    bool asks_to_run = policy->verify == VERIFY_RUN && options_set_policy(options, "verify");
    if (version_known(policy->cuda) && (options->kernel || asks_to_run))
        options_reject(
            diags,
            "--kernel and --verify run need an installed toolkit, but --cuda plans without one",
            "use --nvcc in place of --cuda");
    if (options->kernel_options.count && !options->kernel)
        options_reject(diags, "-I and -D are for --kernel",
                       "add --kernel FILE; an inventory is named with -i");
}

static void reject_check_conflicts(const Options *options, Diagnostics *diags) {
    if (options->archs && (options->kernels || options->no_libraries || options->platform))
        options_reject(diags, "--kernels, --no-libraries and --platform are for files, not --archs",
                       "check the list and the files in separate runs");
    if (options->command == COMMAND_CHECK && options->project && !options->archs)
        options_reject(diags, "--for says whose list --archs is, and files have none",
                       "leave --for out");
    if (options->no_check && options->built.count)
        options_reject(diags, "--built names what to judge, but --no-check judges nothing",
                       "give one of them");
}

void option_conflicts_report(const Options *options, const Policy *policy, Diagnostics *diags) {
    reject_toolkit_conflicts(options, policy, diags);
    reject_check_conflicts(options, diags);
    FOR_EACH (name, options->replaced)
        diag_note(diags, "option-unused", "--%s was given more than once; the last value counts",
                  *name);
}
