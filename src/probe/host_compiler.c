#include "probe/host_compiler.h"

#include "os/file.h"
#include "probe/nvcc.h"

enum { COMPILE_SECONDS = 120 };

enum { ASK_COMPILE, ASK_VERSION, ASK_COUNT };

// nvcc takes either a compiler or the folder that holds one.
static const char *chosen_compiler(void) {
    const char *named = text_or(env_get("CUDAHOSTCXX"), env_get("NVCC_CCBIN"));
    if (!named)
        return "gcc";
    const char *inside = path_join(named, "gcc");
    if (path_is_program(inside))
        return inside;
    return named;
}

static const char *fix_for(const char *cause, const char *name, const Toolkit *toolkit) {
    if (strstr(cause, "gpu architecture"))
        return "correct NVCC_APPEND_FLAGS or NVCC_PREPEND_FLAGS";
    bool lacks_a_file = strstr(cause, "No such file") || strstr(cause, "not found");
    if (name && lacks_a_file)
        return "install the missing part of the toolkit (cuda-cudart-dev, cuda-nvvm) or of the "
               "compiler (g++, libc6-dev)";
    const Release *release = release_find(toolkit->version);
    if (!release)
        return NULL;
    return text_format("it needs gcc %d or older, with its g++ (or clang %d or older); choose one "
                       "with CUDAHOSTCXX=g++-%d or nvcc -ccbin",
                       release->gcc, release->clang, release->gcc);
}

static void report_failure(const Child *compile, const char *name, const Toolkit *toolkit,
                           Diagnostics *diags) {
    const char *missing = text_format("%s, which is missing", chosen_compiler());
    Diagnostic *error = diag_error(diags, STATUS_UNSERVED, "host-compiler",
                                   "nvcc %s cannot compile an empty file with %s",
                                   version_text(toolkit->version), text_or(name, missing));
    if (compile->end != CHILD_EXITED) {
        error->detail = child_failure(compile);
        error->fix = "reinstall the toolkit";
        return;
    }
    error->detail = nvcc_first_error(buffer_text(&compile->output));
    error->fix = fix_for(error->detail, name, toolkit);
}

// An empty file is enough: nvcc includes the runtime's headers, and those test the compiler.
bool host_compiler_works(const Toolkit *toolkit, const char **name, Diagnostics *diags) {
    Strings compile = nvcc_command(toolkit->nvcc);
    strings_add_all(&compile, command_of("-c", "/dev/null", "-o", "/dev/null", NULL));
    Child children[ASK_COUNT] = {
        [ASK_COMPILE] = {.command = compile},
        [ASK_VERSION] = {.command = command_of(chosen_compiler(), "--version", NULL)},
    };
    children_run(children, ASK_COUNT, COMPILE_SECONDS);

    *name = NULL;
    if (child_succeeded(&children[ASK_VERSION]))
        *name = text_excerpt(buffer_text(&children[ASK_VERSION].output));
    if (child_succeeded(&children[ASK_COMPILE]))
        return true;
    report_failure(&children[ASK_COMPILE], *name, toolkit, diags);
    return false;
}
