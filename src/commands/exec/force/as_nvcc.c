// One call of the stand-in nvcc: the half of `exec --force` that runs inside the build.
#include "commands/commands.h"
#include "commands/exec/build.h"
#include "commands/exec/force/folder.h"
#include "core/report/output.h"
#include "os/env.h"
#include "os/path.h"
#include "read/compiles/build_names.h"
#include "read/compiles/options_files.h"

// Set for the real nvcc. If that is a wrapper which finds the stand-in again, the circle ends here.
static const char INSIDE_VARIABLE[] = "GPUARCH_FORCE_INSIDE";

static Strings command_with_program(const char *program, Strings arguments) {
    Strings command = command_of(program, NULL);
    strings_add_all(&command, arguments);
    return command;
}

static Strings rewrite_arguments(Strings words, const Rewrite *rewrite, const char *folder) {
    Strings result = {0};
    strings_add_all(&result, rewrite->options);
    Arguments arguments = nvcc_args_split(words);
    FOR_EACH (argument, arguments) {
        if (argument->role == ARGUMENT_ARCH ||
            (argument->role == ARGUMENT_LTO && rewrite->drops_lto_option))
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
static void hide_stand_ins(const StandIn *stand_in) {
    Strings folders = env_list("PATH");
    Strings kept = {0};
    FOR_EACH (folder, folders)
        if (!stand_in_is_in(*folder))
            VEC_PUSH(kept, *folder);
    env_set("PATH", strings_join(kept, env_list_separator()));
    stand_in_set_variables(stand_in->root, nvcc_under(stand_in->root));
    env_set(INSIDE_VARIABLE, "1");
}

// A run of `exec --force` in progress outranks the one that a build folder has recorded.
static StandIn stand_in_in_effect(const StandIn *called) {
    const char *folder = env_get(FORCE_FOLDER_VARIABLE);
    StandIn running;
    if (folder && stand_in_load(folder, &running))
        return running;
    return *called;
}

// Outside `exec --force` no summary follows, and the user may have forgotten the stand-in.
static void say_what_was_replaced(const NvccCall *call, const Rewrite *rewrite) {
    const char *asked = rewrite_describe_call(call);
    const char *built = targets_text(rewrite->targets);
    if (rewrite->action != FORCE_REWRITE || text_equal(asked, built))
        return;
    Diagnostics diags = {0};
    diag_add(&diags, "stand-in-recorded",
             "building %s in place of %s, since this build was configured under `gpuarch exec "
             "--force`; for its own list, configure a new build folder",
             built, text_printable(asked));
    output_diagnostics(&(Options){0}, &diags);
}

static bool call_is_probe(Strings words) {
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
static Strings as_nvcc_command(StandIn stand_in, Strings arguments) {
    if (env_get(INSIDE_VARIABLE))
        return command_with_program(nvcc_under(stand_in.root), arguments);
    // A path that the build made from CUDA_HOME must not get into its binaries.
    FOR_EACH (argument, arguments)
        *argument = stand_in_unmask(&stand_in, *argument);
    StandIn in_effect = stand_in_in_effect(&stand_in);
    Strings words = options_files_expand_with_variables(arguments, ".");
    NvccCall call = nvcc_args_read(words);
    Rewrite rewrite = rewrite_decide(&call, &in_effect.plan);
    if (rewrite.action == FORCE_REWRITE) {
        arguments = rewrite_arguments(arguments, &rewrite, stand_in.folder);
        options_files_clean_variables(stand_in.folder);
    }
    if (rewrite.action == FORCE_NOT_A_BUILD || call_is_probe(words)) {
        calls_note_probe();
    } else {
        calls_note_build(&in_effect, words, &call, &rewrite);
        if (!env_get(FORCE_FOLDER_VARIABLE))
            say_what_was_replaced(&call, &rewrite);
    }
    hide_stand_ins(&stand_in);
    return command_with_program(stand_in.nvcc, arguments);
}

int command_as_nvcc(Strings words) {
    const char *folder = words.items[0];
    StandIn stand_in;
    if (!stand_in_load(folder, &stand_in)) {
        output_message(text_format("error: the stand-in nvcc in %s is damaged or too old; "
                                   "configure a new build folder under `gpuarch exec --force`",
                                   folder));
        return STATUS_MACHINE;
    }
    Strings arguments = {.items = words.items + 1, .count = words.count - 1};
    return exec_become(as_nvcc_command(stand_in, arguments));
}
