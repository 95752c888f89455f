#include "commands/exec/evidence/configured.h"

#include "commands/check/lists/compile_check.h"
#include "commands/exec/evidence/generated.h"
#include "core/probe/toolkit/nvcc.h"
#include "os/file.h"
#include "read/compiles/build_names.h"
#include "read/compiles/compile_command.h"
#include "read/compiles/compile_database.h"

enum { MOST_NAMED = 3 };

// The words of `set(NAME a;b "c") # list` in a script that FindCUDA wrote. It may take several
// lines, and another set() follows it.
static Strings script_setting(const char *script, const char *name) {
    const char *start = text_past(script, text_format("\nset(%s ", name));
    if (!start || !strstr(start, "\nset("))
        return (Strings){0};
    char *value = text_slice(start, (size_t)(strstr(start, "\nset(") - start));
    char *end = strstr(value, ") #");
    if (!end)
        end = strrchr(value, ')');
    if (end)
        *end = '\0';
    for (char *c = value; *c; c++)
        if (*c == ';')
            *c = ' ';
    return nvcc_words(value, NULL);
}

// The script is named X.o.Release.cmake, or X.o.cmake where it falls back to Debug.
static const char *script_configuration(const char *path) {
    Strings parts = text_words(path_name(path), ".");
    const char *name = parts.items[parts.count - 2];
    if (name_is(NAME_CODE, text_format(".%s", name)))
        return "DEBUG";
    return text_upper(name);
}

// FindCUDA's compiles are custom commands, which compile_commands.json leaves out.
static void add_findcuda_compile(Compiles *compiles, const char *path, const Compilers *compilers) {
    const char *script = text_or(file_text(path), "");
    Strings source = script_setting(script, "source_file");
    CommandEntry entry = {.directory = path_parent(path)};
    entry.arguments = script_setting(script, "CUDA_NVCC_EXECUTABLE");
    if (source.count != 1 || !entry.arguments.count)
        return;
    entry.source = source.items[0];
    strings_add_all(&entry.arguments, script_setting(script, "nvcc_flags"));
    strings_add_all(&entry.arguments, script_setting(script, "CUDA_NVCC_FLAGS"));
    const char *of_configuration = text_format("CUDA_NVCC_FLAGS_%s", script_configuration(path));
    strings_add_all(&entry.arguments, script_setting(script, of_configuration));
    strings_add_all(&entry.arguments, script_setting(script, "format_flag"));
    VEC_PUSH(entry.arguments, entry.source);
    if (command_is_cuda(&entry))
        VEC_PUSH(*compiles, command_read(&entry, compilers));
}

static void report_no_database(const char *folder, Diagnostics *diags) {
    Diagnostic *warning = diag_add(diags, "compile-not-judged",
                                   "it has no compile_commands.json, so its list was not judged");
    warning->place = folder;
    warning->fix =
        "configure with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, or build under `gpuarch exec`";
}

static Compiles read_compiles(const BuildRun *run, const ConfiguredFolders *configured,
                              const Toolkit *toolkit, Diagnostics *diags) {
    Compilers compilers = {.fallback = toolkit, .ask = compiler_of_command};
    Compiles compiles = {0};
    Diagnostics own = {0};
    FOR_EACH (folder, configured->folders) {
        const char *database = path_join(*folder, "compile_commands.json");
        if (path_exists(database))
            compiles_read(database, &compilers, &compiles, &own);
        else if (generated_cmake_setting(*folder, "CMAKE_CUDA_FLAGS"))
            report_no_database(built_shown_path(run, *folder), diags);
        FOR_EACH (script, configured->findcuda_scripts)
            if (path_is_within(*script, *folder))
                add_findcuda_compile(&compiles, *script, &compilers);
    }
    diag_merge_about(diags, &own, "found-in-build");
    return compiles;
}

// A wrapper such as Kokkos's looks nvcc up when it runs, and so finds a stand-in only under
// --force.
static bool is_wrapper(const Compile *compile) {
    const char *name = path_name(compile->words.items[0]);
    return !compile->is_clang && !text_equal(name, program_file_name("nvcc"));
}

// A list that the compiler will refuse serves no group, whatever else is in it.
static void report_refusals(Compiles compiles, const Request *request, Diagnostics *diags) {
    Diagnostics found = {0};
    compile_check(compiles, request, FLEET_IS_NAMED, &found);
    FOR_EACH (entry, found) {
        if (text_equal(entry->code, "rejected-entry")) {
            entry->fix = "change the project's list, or configure a clean folder under --force";
            VEC_PUSH(*diags, *entry);
        }
    }
}

static void report_wrapper(Diagnostics *diags) {
    diag_add(
        diags, "force-not-recorded",
        "the folder compiles through a script, which finds the stand-in nvcc only under --force")
        ->fix = "run the build step under `gpuarch exec --force` too";
}

static void report_unknown(Strings sources, Diagnostics *diags) {
    if (!sources.count)
        return;
    diag_add(diags, "compile-not-judged", "cannot tell which targets %s will be built for",
             strings_sentence(sources, "and", MOST_NAMED))
        ->fix = "`gpuarch check compile_commands.json` says why; or build under `gpuarch exec`";
}

Pieces configured_judge(const BuildRun *run, const ConfiguredFolders *configured,
                        const Request *request, Diagnostics *diags) {
    Compiles compiles = read_compiles(run, configured, &request->toolkit, diags);
    Pieces pieces = {0};
    bool has_wrapper = false;
    Compiles known = {0};
    Strings unknown = {0};
    FOR_EACH (compile, compiles) {
        const char *source = built_shown_path(run, path_from(compile->directory, compile->source));
        if (run->stand_in && is_wrapper(compile)) {
            has_wrapper = true;
            compile_force(compile, &run->stand_in->plan);
        }
        if (compile->is_native || !compile->targets.count) {
            VEC_PUSH(unknown, source);
            continue;
        }
        Piece piece = piece_of_compile(source, PIECE_CONFIGURED, compile->targets, compile->toolkit,
                                       request->fleet);
        piece.is_per_target = compile->is_one_image;
        VEC_PUSH(pieces, piece);
        VEC_PUSH(known, *compile);
    }
    report_refusals(known, request, diags);
    if (has_wrapper)
        report_wrapper(diags);
    report_unknown(unknown, diags);
    return pieces;
}
