#include "commands/exec/named_nvcc.h"

#include "core/consumer/clang.h"
#include "core/consumer/typed_list.h"
#include "core/model/toolkit.h"
#include "core/request/build_environment.h"
#include "os/child.h"
#include "os/file.h"
#include "read/compiles/build_names.h"
#include "read/compiles/compile_database.h"

enum { LARGEST_CMAKE_SCRIPT = 1 << 20 };

static const char CMAKE_COMPILER[] = "CMAKE_CUDA_COMPILER";

// The name in NAME=VALUE or -DNAME:TYPE=VALUE; empty for any other word.
static const char *assigned_name(const char *word) {
    if (!strchr(word, '='))
        return "";
    return text_until(text_or(text_after(word, "-D"), word), ":=");
}

static const char *last_assigned_value(Strings words, Strings names) {
    const char *value = NULL;
    FOR_EACH (word, words)
        if (strings_contain(names, assigned_name(*word)))
            value = text_past(*word, "=");
    return value;
}

static const char *value_in_step(const Step *step, const char *name) {
    return last_assigned_value(step->words, command_of(name, NULL));
}

// Windows takes the name in any letter case, and without its ending.
static bool is_path_of_nvcc(const char *word) {
    bool is_operand = word[0] != '-' && !strchr(word, '=');
    return is_operand && path_has_folder(word) &&
           text_is_among(text_lower(path_name(word)), "nvcc nvcc.exe");
}

static bool is_same_program(const char *word, const char *program) {
    return path_has_folder(word) && path_same_file(text_or(path_find_program(word), word), program);
}

// What a CMake script sets the variable to. It is NULL unless there is one value, as it stands.
static const char *set_in_script(const char *path, const char *name) {
    Buffer script = {0};
    if (!path_is_file(path) || !file_read(path, LARGEST_CMAKE_SCRIPT, &script))
        return NULL;
    Strings values = {0};
    Strings lines = text_words(buffer_text(&script), "\r\n");
    FOR_EACH (line, lines)
        strings_add_all(&values, pasted_values(&(ListVariable){name}, pasted_plainly(*line)));
    if (values.count != 1 || strchr(values.items[0], '$'))
        return NULL;
    return values.items[0];
}

// A value in the cache of the folder that the step goes on using, or NULL.
static const char *value_kept_by_cmake(const Step *step, const char *name) {
    bool uses_folder = step->has_known_program && !strings_contain(step->words, "--fresh");
    return uses_folder ? cmake_cache_value(step->folder, name) : NULL;
}

// A compiler that a toolchain file sets does not get into the cache.
static const char *compiler_of_toolchain(const Step *step) {
    static const char variable[] = "CMAKE_TOOLCHAIN_FILE";
    const char *file = value_kept_by_cmake(step, variable);
    if (!file && step->tool == TOOL_CMAKE_CONFIGURE) {
        file = text_or(step_option_value(step, "--toolchain"), value_in_step(step, variable));
        file = text_or(file, env_get(variable));
    }
    if (!file)
        return NULL;
    return set_in_script(path_from(text_or(step->source, step->folder), file), CMAKE_COMPILER);
}

// clang is also a compiler of plain C++, for which it needs no toolkit.
static bool runs_clang_on_cuda(const Step *step) {
    if (!step->words.count || !compiler_name_is_clang(path_name(step->words.items[0])))
        return false;
    FOR_EACH (word, step->words)
        if (text_ends(*word, ".cu") || text_is_among(*word, "cuda -xcuda"))
            return true;
    return false;
}

// A bare "nvcc" leaves the choice to PATH, and what does not exist is the build's to report.
static void offer_compiler(NvccLocation *chosen, const char *compiler, const char *origin) {
    if (chosen->path || !compiler || text_is_among(compiler, "nvcc nvcc.exe"))
        return;
    NvccLocation found = nvcc_find_in_command(compiler, origin);
    if (!found.is_missing)
        *chosen = found;
}

// In the order in which they outrank each other.
static void offer_step(NvccLocation *chosen, const Step *step) {
    static const char own[] = "the command";
    offer_compiler(chosen, value_in_step(step, CMAKE_COMPILER), own);
    offer_compiler(chosen, step->preset.cuda_compiler, "the preset");
    offer_compiler(chosen, value_kept_by_cmake(step, CMAKE_COMPILER), "CMakeCache.txt");
    offer_compiler(chosen, compiler_of_toolchain(step), "the toolchain file");
    if (runs_clang_on_cuda(step))
        offer_compiler(chosen, step->words.items[0], own);
    FOR_EACH (word, step->words)
        if (is_path_of_nvcc(*word))
            offer_compiler(chosen, *word, own);
    offer_compiler(chosen, last_assigned_value(step->words, toolkit_variable_names("program")),
                   own);
    if (step->tool != TOOL_CMAKE_CONFIGURE)
        offer_compiler(chosen, last_assigned_value(step->words, toolkit_variable_names("folder")),
                       own);
    // A project that uses find_package(CUDA) has no CMAKE_CUDA_COMPILER.
    offer_compiler(chosen, value_in_step(step, "CUDA_TOOLKIT_ROOT_DIR"), own);
    offer_compiler(chosen, value_kept_by_cmake(step, "CUDA_TOOLKIT_ROOT_DIR"), "CMakeCache.txt");
    Strings folders = text_words(text_or(value_in_step(step, "PATH"), ""), env_list_separator());
    FOR_EACH (folder, folders)
        offer_compiler(chosen, path_join(*folder, program_file_name("nvcc")), "the command's PATH");
}

// CMake gives clang the toolkit that it found in each command of the folder.
static const char *toolkit_in_commands_of_clang(const Step *step) {
    const char *compiler = value_kept_by_cmake(step, CMAKE_COMPILER);
    if (!compiler || !compiler_name_is_clang(path_name(compiler)))
        return NULL;
    Toolkit any = toolkit_any();
    Compiles compiles = {0};
    Diagnostics unheard = {0};
    compiles_read(path_join(step->folder, "compile_commands.json"), &(Compilers){&any}, &compiles,
                  &unheard);
    return compiles.count ? clang_cuda_path(compiles.items[0].words) : NULL;
}

const char *named_nvcc_clang_root(Steps steps) {
    FOR_EACH (step, steps) {
        const char *root = clang_cuda_path(step->words);
        root = text_or(root, toolkit_in_commands_of_clang(step));
        root = text_or(root, value_kept_by_cmake(step, "CUDAToolkit_ROOT"));
        root = text_or(root, value_in_step(step, "CUDAToolkit_ROOT"));
        if (root)
            return root;
    }
    return NULL;
}

NvccLocation named_nvcc_find(Steps steps) {
    NvccLocation chosen = {0};
    FOR_EACH (step, steps)
        offer_step(&chosen, step);
    if (chosen.path)
        chosen.clang_root = named_nvcc_clang_root(steps);
    return chosen;
}

// When it is given another compiler than the one it recorded, CMake deletes the folder's settings.
static bool has_recorded(Steps steps, const char *nvcc) {
    FOR_EACH (step, steps)
        if (path_same_file(text_or(value_kept_by_cmake(step, CMAKE_COMPILER), ""), nvcc))
            return true;
    return false;
}

static const char *word_with_stand_in(const char *word, const StandIn *stand_in) {
    const char *replacement = nvcc_under(stand_in->folder);
    if (is_path_of_nvcc(word) && is_same_program(word, stand_in->nvcc))
        return replacement;
    const char *name = assigned_name(word);
    if (!*name)
        return word;
    const char *value = text_past(word, "=");
    bool holds_program = text_equal(name, CMAKE_COMPILER) ||
                         strings_contain(toolkit_variable_names("program"), name);
    if (holds_program && is_same_program(value, stand_in->nvcc))
        return text_format("%s=%s", text_until(word, "="), replacement);
    if (strings_contain(toolkit_variable_names("folder"), name) &&
        path_same_file(value, stand_in->root))
        return text_format("%s=%s", text_until(word, "="), stand_in_toolkit_folder(stand_in));
    return word;
}

Strings named_nvcc_replace(Strings command, Steps steps, const StandIn *stand_in) {
    if (has_recorded(steps, stand_in->nvcc))
        return command;
    Strings replaced = {0};
    FOR_EACH (word, command)
        VEC_PUSH(replaced, word_with_stand_in(*word, stand_in));
    return replaced;
}
