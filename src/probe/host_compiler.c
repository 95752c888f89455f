#include "probe/host_compiler.h"

#include "os/file.h"
#include "probe/nvcc.h"

enum { COMPILE_SECONDS = 120 };

static const char *chosen_compiler(void) {
    const char *named = env_get("CUDAHOSTCXX") ? env_get("CUDAHOSTCXX") : env_get("NVCC_CCBIN");
    if (named && path_is_program(path_join(named, "gcc")))
        return path_join(named, "gcc");
    return named ? named : "gcc";
}

// An empty file is enough: nvcc includes the runtime's headers, and those test the compiler.
bool host_compiler_works(const Toolkit *toolkit, const char **name, Diagnostics *diags) {
    Child children[] = {{.command = nvcc_command(toolkit->nvcc)},
                        {.command = command_of(chosen_compiler(), "--version", NULL)}};
    Child *compile = &children[0], *version = &children[1];
    Strings arguments = command_of("-c", "/dev/null", "-o", "/dev/null", NULL);
    FOR_EACH (argument, arguments)
        VEC_PUSH(compile->command, *argument);
    children_run(children, COUNT_OF(children), COMPILE_SECONDS);
    *name = child_succeeded(version) ? text_excerpt(buffer_text(&version->output)) : NULL;
    if (child_succeeded(compile))
        return true;
    const Release *release = release_find(toolkit->version);
    const char *cause = compile->end == CHILD_EXITED
                            ? nvcc_first_error(buffer_text(&compile->output))
                            : child_failure(compile);
    Diagnostic *error =
        diag_error(diags, STATUS_UNSERVED, "host-compiler",
                   "nvcc %s cannot compile an empty file with %s", version_text(toolkit->version),
                   *name ? *name : text_format("%s, which is missing", chosen_compiler()));
    error->detail = cause;
    if (strstr(cause, "gpu architecture"))
        error->fix = "correct NVCC_APPEND_FLAGS or NVCC_PREPEND_FLAGS";
    else if (compile->end != CHILD_EXITED)
        error->fix = "reinstall the toolkit";
    else if (*name && (strstr(cause, "No such file") || strstr(cause, "not found")))
        error->fix = "install the missing part of the toolkit (cuda-cudart-dev, cuda-nvvm) or of "
                     "the compiler (g++, libc6-dev)";
    else if (release)
        error->fix = text_format("it needs gcc %d or older, with its g++ (or clang %d or older); "
                                 "choose one with CUDAHOSTCXX=g++-%d or nvcc -ccbin",
                                 release->gcc, release->clang, release->gcc);
    return false;
}
