#include "build/named_nvcc.h"

#include "build/command.h"
#include "build/environment.h"
#include "os/child.h"
#include "os/file.h"

enum { LARGEST_CMAKE_CACHE = 64 << 20 };

static const char CMAKE_COMPILER[] = "CMAKE_CUDA_COMPILER";

// The name in NAME=VALUE or -DNAME:TYPE=VALUE; empty for any other word.
static const char *assigned_name(const char *word) {
    if (!strchr(word, '='))
        return "";
    return text_until(text_or(text_after(word, "-D"), word), ":=");
}

static const char *last_value(Strings words, Strings names) {
    const char *value = NULL;
    FOR_EACH (word, words)
        if (strings_contain(names, assigned_name(*word)))
            value = text_past(*word, "=");
    return value;
}

static bool is_path_of_nvcc(const char *word) {
    bool is_operand = word[0] != '-' && !strchr(word, '=');
    return is_operand && path_has_folder(word) &&
           text_equal(path_name(word), program_file_name("nvcc"));
}

// The compiler that CMake keeps using in a folder that it has configured, or NULL.
static const char *recorded_compiler(const Step *step) {
    Buffer cache = {0};
    if (step->tool == TOOL_OTHER || strings_contain(step->words, "--fresh") ||
        !file_read(path_join(step->folder, "CMakeCache.txt"), LARGEST_CMAKE_CACHE, &cache))
        return NULL;
    return last_value(text_words(buffer_text(&cache), "\r\n"), command_of(CMAKE_COMPILER, NULL));
}

// A bare "nvcc" leaves the choice to PATH, and what does not exist is the build's to report.
static void offer(NvccLocation *chosen, const char *compiler, const char *origin) {
    if (chosen->path || !compiler || text_is_among(compiler, "nvcc nvcc.exe"))
        return;
    NvccLocation found = nvcc_find_in_command(compiler, origin);
    if (!found.is_missing)
        *chosen = found;
}

static void offer_path_variable(NvccLocation *chosen, const Step *step) {
    const char *list = last_value(step->words, command_of("PATH", NULL));
    Strings folders = text_words(text_or(list, ""), env_list_separator());
    FOR_EACH (folder, folders)
        offer(chosen, path_join(*folder, program_file_name("nvcc")), "the command's PATH");
}

// In the order in which they outrank each other.
static void offer_step(NvccLocation *chosen, const Step *step) {
    static const char own[] = "the command";
    offer(chosen, last_value(step->words, command_of(CMAKE_COMPILER, NULL)), own);
    offer(chosen, step->preset_compiler, "the preset");
    offer(chosen, recorded_compiler(step), "CMakeCache.txt");
    FOR_EACH (word, step->words)
        if (is_path_of_nvcc(*word))
            offer(chosen, *word, own);
    offer(chosen, last_value(step->words, environment_program_variables()), own);
    if (step->tool != TOOL_CMAKE_CONFIGURE)
        offer(chosen, last_value(step->words, environment_folder_variables()), own);
    offer_path_variable(chosen, step);
}

static Steps steps_of(Strings command) {
    return command_line_read(command, command_start_folder()).steps;
}

NvccLocation named_nvcc_find(Strings command) {
    NvccLocation chosen = {0};
    Steps steps = steps_of(command);
    FOR_EACH (step, steps)
        offer_step(&chosen, step);
    return chosen;
}

// When it is given another compiler than the one it recorded, CMake deletes the folder's settings.
static bool has_recorded(Strings command, const char *nvcc) {
    Steps steps = steps_of(command);
    FOR_EACH (step, steps)
        if (path_same_file(text_or(recorded_compiler(step), ""), nvcc))
            return true;
    return false;
}

static const char *word_with_stand_in(const char *word, const Shim *shim) {
    const char *stand_in = shim_toolkit_nvcc(shim->folder);
    if (is_path_of_nvcc(word) && path_same_file(word, shim->nvcc))
        return stand_in;
    const char *name = assigned_name(word);
    if (!*name)
        return word;
    const char *value = text_past(word, "=");
    bool holds_program =
        text_equal(name, CMAKE_COMPILER) || strings_contain(environment_program_variables(), name);
    if (holds_program && path_same_file(value, shim->nvcc))
        return text_format("%s=%s", text_until(word, "="), stand_in);
    if (strings_contain(environment_folder_variables(), name) && path_same_file(value, shim->root))
        return text_format("%s=%s", text_until(word, "="), shim_toolkit_folder(shim));
    return word;
}

Strings named_nvcc_replace(Strings command, const Shim *shim) {
    if (has_recorded(command, shim->nvcc))
        return command;
    Strings replaced = {0};
    FOR_EACH (word, command)
        VEC_PUSH(replaced, word_with_stand_in(*word, shim));
    return replaced;
}
