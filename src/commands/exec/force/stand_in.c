#include "cli/commands.h"
#include "commands/exec/command.h"
#include "commands/exec/environment.h"
#include "commands/exec/force/force.h"
#include "core/report/output.h"
#include "os/env.h"
#include "os/path.h"
#include "read/compiles/build_names.h"
#include "read/compiles/options_files.h"
#include "read/compiles/shim_folder.h"

// One call of the stand-in nvcc: the half of `exec --force` that runs inside the build.

// Set for the real nvcc. If that is a wrapper which finds the stand-in again, the circle ends here.
static const char INSIDE_VARIABLE[] = "GPUARCH_FORCE_INSIDE";

static Strings command_with(const char *program, Strings arguments) {
    Strings command = {0};
    VEC_PUSH(command, program);
    strings_add_all(&command, arguments);
    return command;
}

static bool is_dropped(const Argument *argument, const Rewrite *rewrite) {
    if (argument->role == ARGUMENT_LTO)
        return rewrite->drops_lto_option;
    return argument->role == ARGUMENT_ARCH;
}

static Strings rewrite_arguments(Strings words, const Rewrite *rewrite, const char *folder) {
    Strings result = {0};
    strings_add_all(&result, rewrite->options);
    Arguments arguments = nvcc_args_split(words);
    FOR_EACH (argument, arguments) {
        if (is_dropped(argument, rewrite))
            continue;
        if (argument->role == ARGUMENT_OPTIONS_FILE) {
            const char *files = options_files_clean(argument->value, folder);
            if (!text_equal(files, argument->value)) {
                VEC_PUSH(result, text_format("--options-file=%s", files));
                continue;
            }
        }
        for (size_t i = 0; i < argument->count; i++)
            VEC_PUSH(result, words.items[argument->first + i]);
    }
    return result;
}

// So that ccache, or a wrapper script, looks past the stand-in for the next nvcc.
static void hide_stand_ins(const Shim *shim) {
    Strings folders = env_list("PATH");
    Strings kept = {0};
    FOR_EACH (folder, folders)
        if (!shim_is_in(*folder))
            VEC_PUSH(kept, *folder);
    env_set("PATH", strings_join(kept, env_list_separator()));
    environment_choose_stand_in(shim->root, shim_toolkit_nvcc(shim->root));
    env_set(INSIDE_VARIABLE, "1");
}

// A run of `exec --force` in progress outranks the one that a build folder has recorded.
static ForcePlan plan_in_effect(const Shim *called) {
    const char *folder = env_get(FORCE_FOLDER_VARIABLE);
    Shim running;
    if (folder && shim_load(folder, &running))
        return running.plan;
    return called->plan;
}

static bool is_probe(Strings words) {
    Arguments arguments = nvcc_args_split(words);
    FOR_EACH (argument, arguments) {
        bool is_input = argument->name[0] != '-';
        if (is_input && path_is_of_probe(argument->name))
            return true;
        if (text_is_among(argument->name, "-o --output-file") && path_is_of_probe(argument->value))
            return true;
    }
    return false;
}

// The real nvcc's command for these arguments. This process's environment is made ready for it.
static Strings as_nvcc_command(Shim shim, Strings arguments) {
    if (env_get(INSIDE_VARIABLE))
        return command_with(shim_toolkit_nvcc(shim.root), arguments);
    // A path that the build made from CUDA_HOME must not get into its binaries.
    FOR_EACH (argument, arguments)
        *argument = shim_unmask(&shim, *argument);
    ForcePlan plan = plan_in_effect(&shim);
    NvccCall call = nvcc_args_read(options_files_expand_with_variables(arguments, "."));
    Rewrite rewrite = rewrite_decide(&call, &plan);
    if (rewrite.action == FORCE_REWRITE) {
        arguments = rewrite_arguments(arguments, &rewrite, shim.folder);
        options_files_clean_variables(shim.folder);
    }
    if (is_probe(arguments))
        call_log_add_probe();
    else
        call_log_add(&call, &rewrite);
    hide_stand_ins(&shim);
    return command_with(shim.nvcc, arguments);
}

int command_as_nvcc(Strings words) {
    const char *folder = words.items[0];
    Shim shim;
    if (!shim_load(folder, &shim)) {
        output_message(text_format("error: the stand-in nvcc in %s is damaged; run the build under "
                                   "`gpuarch exec --force` again",
                                   folder));
        return STATUS_MACHINE;
    }
    Strings arguments = {.items = words.items + 1, .count = words.count - 1};
    return exec_become(as_nvcc_command(shim, arguments));
}
