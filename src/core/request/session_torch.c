// The step of a session that finds PyTorch.
#include "core/request/session.h"

#include "core/consumer/torch.h"
#include "os/path.h"

// An installed PyTorch is no concern of a build by CMake or make, which may have nothing of it.
static const char *torch_in_this_build(const Options *options) {
    Steps steps = session_steps(options);
    if (options->python || !steps.count)
        return "torch-may-be-used";
    FOR_EACH (step, steps)
        if (!step->has_known_program || step->tool == TOOL_PIP || step->tool == TOOL_SETUP_PY)
            return "torch-may-be-used";
    return "torch-unused";
}

// The command of `exec` may run the python or pip of another environment than the active one.
static const char *python_of_command(const Options *options) {
    if (options->command != COMMAND_EXEC)
        return NULL;
    Strings programs = command_line_read(options->operands, command_start_folder()).pythons;
    FOR_EACH (program, programs) {
        if (!path_has_folder(*program) || !path_is_program(*program))
            continue;
        if (text_starts(path_name(*program), "python"))
            return *program;
        return path_parent(path_parent(*program));
    }
    return NULL;
}

static Version find_installed_torch(Session *session, TorchRole role) {
    const char *python = session->options->python;
    TorchInstall torch =
        torch_install_find(text_or(python, python_of_command(session->options)), &session->diags);
    Diagnostics conflicts = {0};
    if (role == TORCH_READS_THE_LIST || version_known(torch.cuda))
        torch_install_compare(&torch, session->request.toolkit.version, &conflicts);
    diag_merge_about(&session->diags, &conflicts, torch_in_this_build(session->options));
    if (!torch.folder && (role == TORCH_READS_THE_LIST || python)) {
        Diagnostic *note = diag_add(&session->diags, "torch-assumed",
                                    "found no PyTorch; assumed a release that accepts every entry");
        note->fix = "name it with --torch X.Y or --python PATH";
    }
    return torch.release;
}

Version session_find_torch(Session *session, TorchRole role) {
    Version release = session->request.policy.torch;
    if (!version_known(release) && session_is_sound(session))
        release = find_installed_torch(session, role);
    if (version_known(release) && !torch_is_known(release))
        diag_add(&session->diags, "torch-assumed",
                 "PyTorch %s is newer than the built-in table; assumed that it accepts what the "
                 "newest known release does",
                 version_text(release));
    return release;
}
