#include "commands/check/lists/compile_check.h"

#include "base/arena.h"
#include "base/map.h"
#include "core/consumer/clang.h"
#include "core/probe/toolkit/nvcc.h"
#include "core/probe/toolkit/nvcc_find.h"
#include "os/path.h"

static NvccLocations installed_nvccs;

static void find_installed_nvccs(void) {
    installed_nvccs = nvcc_find_all(NULL, (Strings){0});
}

// The search's own path is returned, since nvcc reads settings from beside a link that starts it.
static const char *as_found_by_search(const char *compiler) {
    static bool has_searched;
    arena_load_once(&has_searched, find_installed_nvccs);
    Strings candidates = {0};
    if (compiler_name_is_clang(path_name(compiler)))
        candidates = path_find_programs(path_name(compiler));
    FOR_EACH (nvcc, installed_nvccs)
        if (nvcc->path && !nvcc->is_missing)
            VEC_PUSH(candidates, nvcc->path);
    const char *named = nvcc_find_named(compiler, "the command").path;
    FOR_EACH (candidate, candidates)
        if (path_same_file(*candidate, named))
            return *candidate;
    return NULL;
}

static const char *resolved_in(const char *directory, const char *path) {
    return path_is_absolute(path) ? path : path_join(directory, path);
}

// gpuarch runs the nvcc of the toolkit that clang is given.
static bool is_installed_toolkit(const char *root) {
    const char *nvcc = as_found_by_search(nvcc_under(root));
    return nvcc && path_same_file(path_parent(path_real(nvcc)), path_parent(nvcc_under(root)));
}

// Empty where the compiler must not be run.
static const char *path_to_run(const char *compiler, const char *clang_root) {
    static Map known;
    const char *key = text_format("%s\n%s", compiler, text_or(clang_root, ""));
    char *path = map_get(&known, key);
    if (path)
        return path;
    const char *found = as_found_by_search(compiler);
    bool is_trusted = found && (!clang_root || is_installed_toolkit(clang_root));
    Arena *outer = arena_use(arena_lasting());
    path = text_copy(is_trusted ? found : "");
    map_set(&known, text_copy(key), path);
    arena_use(outer);
    return path;
}

const Toolkit *trusted_compiler_of_command(Strings command, const char *directory) {
    const char *compiler = command.items[0];
    if (path_has_folder(compiler))
        compiler = resolved_in(directory, compiler);
    const char *clang_root = clang_cuda_path(command);
    compiler = path_to_run(compiler, clang_root ? resolved_in(directory, clang_root) : NULL);
    if (!*compiler)
        return NULL;
    Strings trusted = {0};
    strings_add_all(&trusted, command);
    trusted.items[0] = compiler;
    return compiler_of_command(trusted, directory);
}
