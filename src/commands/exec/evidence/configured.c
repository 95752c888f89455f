#include "commands/exec/evidence/configured.h"

#include "commands/exec/command_line.h"
#include "core/probe/toolkit/nvcc.h"
#include "os/file.h"
#include "read/compiles/build_names.h"
#include "read/compiles/compile_database.h"

// A wrapper such as Kokkos's looks nvcc up when it runs, and so finds a stand-in only under
// --force.
static bool compiles_through_wrapper(const Compile *compile) {
    const char *name = path_name(compile->words.items[0]);
    return !compile->is_clang && !text_equal(name, program_file_name("nvcc"));
}

Compiles configured_compiles(Strings folders, const Toolkit *toolkit, const ForcePlan *forced,
                             Diagnostics *diags) {
    Compilers compilers = {.fallback = toolkit, .ask = compiler_of_command};
    Compiles compiles = {0};
    FOR_EACH (folder, folders) {
        const char *database = path_as_shown(path_join(*folder, "compile_commands.json"));
        if (path_exists(database))
            compiles_read(database, &compilers, &compiles, diags);
    }
    bool has_wrapper = false;
    FOR_EACH (compile, compiles) {
        compile->source = path_from(path_absolute(compile->directory), compile->source);
        if (forced && compiles_through_wrapper(compile)) {
            has_wrapper = true;
            compile_force(compile, forced);
        }
    }
    if (has_wrapper)
        diag_add(diags, "force-not-recorded",
                 "the folder compiles through a script, which finds the stand-in nvcc only when "
                 "the build step runs under `gpuarch exec --force` too");
    return compiles;
}
