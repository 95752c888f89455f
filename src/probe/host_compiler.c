#include "probe/host_compiler.h"

#include "consumer/nvcc_args.h"
#include "os/file.h"
#include "os/process.h"
#include "probe/nvcc.h"
#include "probe/nvcc_compile.h"

enum { COMPILE_SECONDS = 120 };

static const char *default_compiler(void) {
    if (system_kind() == SYSTEM_WINDOWS)
        return "cl.exe";
    return "gcc";
}

// The last -ccbin wins, wherever it stands: conda puts one into NVCC_PREPEND_FLAGS. It outranks
// NVCC_CCBIN, and names either a compiler or the folder that holds one.
static const char *chosen_compiler(const Toolkit *toolkit) {
    const char *named = env_get("NVCC_CCBIN");
    Strings words = nvcc_words(text_or(env_get("NVCC_PREPEND_FLAGS"), ""), NULL);
    strings_add_all(&words, nvcc_command(toolkit->nvcc));
    strings_add_all(&words, nvcc_words(text_or(env_get("NVCC_APPEND_FLAGS"), ""), NULL));
    Arguments arguments = nvcc_args_split(words);
    FOR_EACH (argument, arguments)
        if (text_is_among(argument->name, "-ccbin --compiler-bindir"))
            named = argument->value;
    if (!named)
        return default_compiler();
    const char *inside = path_join(named, default_compiler());
    if (path_is_program(inside))
        return inside;
    return named;
}

// The compiler's own words for itself, or NULL. cl.exe has no --version, but always names itself.
static const char *ask_name(const char *compiler) {
    Child child = {.command = command_of(compiler, NULL)};
    if (system_kind() != SYSTEM_WINDOWS)
        VEC_PUSH(child.command, "--version");
    children_run(&child, 1, NVCC_SECONDS);
    if (!child_succeeded(&child))
        return NULL;
    return text_excerpt(buffer_text(&child.output));
}

static const char *fix_for(const char *cause, const char *name, const Toolkit *toolkit) {
    if (strstr(cause, "gpu architecture"))
        return "correct NVCC_APPEND_FLAGS or NVCC_PREPEND_FLAGS";
    if (system_kind() == SYSTEM_WINDOWS)
        return "nvcc needs the C++ build tools of a Visual Studio that it supports; work in their "
               "x64 Native Tools prompt, which puts cl.exe on PATH";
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
    const char *missing = text_format("%s, which is missing", chosen_compiler(toolkit));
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
    *name = ask_name(chosen_compiler(toolkit));
    Child compile = nvcc_compile_nothing(toolkit->nvcc, COMPILE_SECONDS);
    if (child_succeeded(&compile))
        return true;
    report_failure(&compile, *name, toolkit, diags);
    return false;
}
