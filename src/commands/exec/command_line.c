#include "commands/exec/command_line.h"

#include "commands/exec/presets.h"
#include "os/env.h"
#include "os/path.h"
#include "os/process.h"
#include "read/compiles/build_names.h"
#include "read/compiles/shell_script.h"

static const char SHELLS[] = "sh bash dash zsh ksh";
static const char LAUNCHERS[] = "env nice nohup time timeout taskset stdbuf srun";
static const char WHOLE_PROJECT_GOALS[] = "all install ALL_BUILD INSTALL";
// Their value is the next word, which is then no goal.
static const char OPTIONS_WITH_A_VALUE[] =
    "-C --directory -f --file --makefile -I -o -W --config --preset -r --requirement -c "
    "--constraint -i --index-url --extra-index-url --find-links --python -w --wheel-dir --prefix";
// With one of these, make and ninja build nothing.
static const char IDLE_OPTIONS[] = "-n --dry-run --just-print -q --question --version --help -h -t";

static const char CMAKE_OPTIONS_WITH_A_VALUE[] =
    "-S -B -C -D -U -G -T -A --preset --toolchain --install-prefix";
static const char CMAKE_OTHER_MODES[] = "--install --open --find-package -E -P --version --help";

static const char *program_name(const char *word) {
    const char *name = path_name(word);
    // Windows takes a program's name in any letter case.
    if (text_ends_nocase(name, ".exe"))
        return text_lower(text_slice(name, strlen(name) - strlen(".exe")));
    if (system_kind() == SYSTEM_WINDOWS)
        return text_lower(name);
    return name;
}

// True for "pip", "pip3" and "pip3.12" alike.
static bool is_versioned_name(const char *name, const char *program) {
    const char *version = text_after(name, program);
    return version && (!*version || text_is_made_of(version, DIGITS "."));
}

// The word that follows one of the options, or NULL.
static const char *value_of(Strings words, const char *options) {
    for (size_t i = 0; i < words.count; i++) {
        const char *name = text_until(words.items[i], "=");
        if (!text_is_among(name, options))
            continue;
        if (words.items[i][strlen(name)])
            return words.items[i] + strlen(name) + 1;
        if (i + 1 < words.count)
            return words.items[i + 1];
    }
    return NULL;
}

// The same for a short option, whose value may be attached, as in -Bbuild.
static const char *short_value_of(Strings words, const char *option) {
    const char *value = value_of(words, option);
    FOR_EACH (word, words)
        value = text_or(value, text_after(*word, option));
    return value;
}

static bool has_word_among(Strings words, const char *list) {
    FOR_EACH (word, words)
        if (text_is_among(*word, list))
            return true;
    return false;
}

static Strings words_after(Strings words, size_t index) {
    return (Strings){.items = words.items + index + 1, .count = words.count - index - 1};
}

static void read_operands(Step *step, Strings arguments) {
    for (size_t i = 0; i < arguments.count; i++) {
        const char *word = arguments.items[i];
        if (text_is_among(word, OPTIONS_WITH_A_VALUE))
            i++;
        else if (word[0] == '-' || text_is_made_of(word, DIGITS) || strpbrk(word, "$`"))
            continue;
        else if (step->tool != TOOL_PIP && strchr(word, '='))
            VEC_PUSH(step->assignments, word);
        else
            VEC_PUSH(step->goals, word);
    }
}

// Each -C of make and ninja starts from the one before it.
static void follow_folder_options(Step *step, Strings arguments) {
    for (size_t i = 0; i < arguments.count; i++) {
        const char *word = arguments.items[i];
        const char *folder = text_or(text_after(word, "--directory="), text_after(word, "-C"));
        if (text_is_among(word, "-C --directory") && i + 1 < arguments.count)
            folder = arguments.items[i + 1];
        if (folder)
            step->folder = path_from(step->folder, folder);
    }
}

static void read_make_or_ninja(Step *step, Tool tool, Strings arguments) {
    follow_folder_options(step, arguments);
    if (has_word_among(arguments, IDLE_OPTIONS))
        return;
    step->tool = tool;
    step->makefile =
        text_or(value_of(arguments, "--file --makefile"), short_value_of(arguments, "-f"));
    read_operands(step, arguments);
}

static void take_preset(Step *step, Preset preset) {
    step->folder = text_or(preset.folder, step->folder);
    step->preset_compiler = preset.cuda_compiler;
}

// --target takes every word up to the next option, and may be repeated.
static Strings cmake_targets(Strings arguments) {
    Strings targets = {0};
    const char *option = "";
    FOR_EACH (word, arguments) {
        if (text_starts(*word, "--target="))
            VEC_PUSH(targets, text_past(*word, "="));
        if (**word == '-')
            option = *word;
        else if (text_is_among(option, "--target -t"))
            VEC_PUSH(targets, *word);
    }
    return targets;
}

static void read_cmake_build(Step *step, Strings arguments) {
    step->tool = TOOL_GENERATED;
    const char *folder = value_of(arguments, "--build");
    const char *preset = value_of(arguments, "--preset");
    if (folder && folder[0] != '-')
        step->folder = path_from(step->folder, folder);
    else if (preset)
        take_preset(step, preset_for_building(step->folder, preset));
    step->goals = cmake_targets(arguments);
}

// An operand of cmake is a source folder, or one that it has configured before.
static const char *operand_with(Strings arguments, const char *folder, const char *file) {
    for (size_t i = 0; i < arguments.count; i++) {
        const char *word = arguments.items[i];
        if (text_is_among(word, CMAKE_OPTIONS_WITH_A_VALUE))
            i++;
        else if (path_exists(path_join(path_from(folder, word), file)))
            return word;
    }
    return NULL;
}

static void read_cmake_configure(Step *step, Strings arguments) {
    step->tool = TOOL_CMAKE_CONFIGURE;
    const char *start = step->folder;
    const char *configured = operand_with(arguments, start, "CMakeCache.txt");
    const char *source =
        text_or(short_value_of(arguments, "-S"), operand_with(arguments, start, "CMakeLists.txt"));
    step->source = path_from(start, text_or(source, text_or(configured, ".")));
    const char *preset = value_of(arguments, "--preset");
    if (preset)
        take_preset(step, preset_for_configuring(step->source, preset));
    const char *folder = text_or(short_value_of(arguments, "-B"), configured);
    if (folder)
        step->folder = path_from(start, folder);
}

static void read_cmake(Step *step, Strings arguments) {
    if (strings_contain(arguments, "--build")) {
        read_cmake_build(step, arguments);
    } else if (strings_contain(arguments, "--workflow")) {
        step->tool = TOOL_GENERATED;
        const char *name =
            text_or(value_of(arguments, "--preset"), value_of(arguments, "--workflow"));
        take_preset(step, preset_for_workflow(step->folder, name));
    } else if (!has_word_among(arguments, CMAKE_OTHER_MODES)) {
        read_cmake_configure(step, arguments);
    }
}

// Returns false when the word names no program that is known here.
static bool read_tool(Step *step, const char *word, Strings arguments) {
    const char *name = program_name(word);
    if (text_is_among(name, "make gmake mingw32-make")) {
        read_make_or_ninja(step, TOOL_MAKE, arguments);
    } else if (text_is_among(name, "ninja ninja-build samu")) {
        read_make_or_ninja(step, TOOL_GENERATED, arguments);
    } else if (text_equal(name, "meson") && arguments.count) {
        if (text_is_among(arguments.items[0], "compile install"))
            read_make_or_ninja(step, TOOL_GENERATED, words_after(arguments, 0));
    } else if (is_versioned_name(name, "cmake")) {
        read_cmake(step, arguments);
    } else if (text_equal(name, "setup.py")) {
        if (has_word_among(arguments, "build build_ext install develop bdist_wheel"))
            step->tool = TOOL_SETUP_PY;
    } else if (is_versioned_name(name, "pip")) {
        if (has_word_among(arguments, "install wheel download"))
            step->tool = TOOL_PIP;
        read_operands(step, arguments);
    } else {
        return text_equal(name, "ctest");
    }
    return true;
}

// The part of a word that may be a path which is written to, or NULL.
static const char *place_in(const char *word) {
    // These are the ways of Microsoft's linker and of MSBuild.
    if (text_starts_nocase(word, "/out:"))
        return text_past(word, ":");
    if (text_is_among(text_lower(text_until(word, ":")), "/p -p /property -property"))
        word = text_or(text_past(word, ":"), word);
    const char *equals = strrchr(word, '=');
    if (equals) {
        const char *name = text_until(text_or(text_after(word, "-D"), word), ":=");
        if (name_is(NAME_PLACE_OPTION, name) || name_is(NAME_PLACE_VARIABLE, name))
            return equals + 1;
        return NULL;
    }
    if (word[0] != '-')
        return word;
    if (is_one_of(word[1], "Bow") && word[2])
        return word + 2;
    return NULL;
}

static void add_places(CommandLine *command, Strings words, const char *folder) {
    for (size_t i = 0; i < words.count; i++) {
        bool is_only_read = i > 0 && text_is_among(words.items[i - 1], "-I -L -isystem -S");
        const char *place = place_in(words.items[i]);
        // The name of a pip project may be followed by its extras, as in ".[test]".
        if (place && *place && !is_only_read)
            VEC_PUSH(command->places, path_from(folder, text_until(place, "[")));
    }
}

static void add_step(CommandLine *command, Strings words, const char *folder) {
    Step step = {.words = words, .folder = folder};
    bool only_prints = words.count && text_is_among(words.items[0], "echo printf");
    for (size_t i = 0; i < words.count && !only_prints; i++) {
        if (read_tool(&step, words.items[i], words_after(words, i))) {
            step.has_known_program = true;
            step.program = i;
            break;
        }
    }
    FOR_EACH (word, words) {
        const char *name = program_name(*word);
        if (!is_versioned_name(name, "python") && !is_versioned_name(name, "pip"))
            continue;
        if (path_has_folder(*word))
            VEC_PUSH(command->pythons, path_from(folder, *word));
        else
            VEC_PUSH(command->pythons, *word);
    }
    VEC_PUSH(command->steps, step);
    VEC_PUSH(command->places, step.folder);
    // CMake takes its paths from where it was started, and leaves custom outputs in the sources.
    if (step.tool == TOOL_CMAKE_CONFIGURE || value_of(words, "--preset")) {
        VEC_PUSH(command->places, folder);
        add_places(command, words, folder);
    } else {
        add_places(command, words, step.folder);
    }
}

static void add_script(CommandLine *command, const char *script, const char *folder) {
    ScriptPrograms programs = shell_script_read(script, folder);
    FOR_EACH (program, programs)
        add_step(command, program->words, program->folder);
    FOR_EACH (step, command->steps)
        step->is_in_script = true;
}

// cmd.exe takes all that follows /C for its script, whether that is one word or several.
static const char *script_of_cmd(Strings words) {
    if (words.count == 1)
        return windows_line_as_posix(words.items[0]);
    Buffer line = {0};
    FOR_EACH (word, words) {
        const char *posix = windows_line_as_posix(*word);
        if (strchr(posix, ' '))
            posix = text_format("\"%s\"", posix);
        buffer_add_item(&line, " ", posix);
    }
    return buffer_text(&line);
}

// The text that follows `sh -c` or `cmd /c`, or NULL.
static const char *script_of(Strings words) {
    bool is_cmd = words.count && text_equal(program_name(words.items[0]), "cmd");
    bool is_in_shell = false;
    for (size_t i = 0; i + 1 < words.count; i++) {
        const char *word = words.items[i];
        if (is_cmd && text_equal_nocase(word, "/c"))
            return script_of_cmd(words_after(words, i));
        if (is_in_shell && word[0] == '-' && word[1] != '-' && strchr(word, 'c'))
            return words.items[i + 1];
        if (text_is_among(program_name(word), SHELLS))
            is_in_shell = true;
    }
    return NULL;
}

const char *command_start_folder(void) {
    return path_from(text_or(path_real("."), "/"), ".");
}

CommandLine command_line_read(Strings words, const char *folder) {
    CommandLine command = {0};
    const char *script = script_of(words);
    if (script)
        add_script(&command, script, folder);
    else
        add_step(&command, words, folder);
    Strings variables = name_patterns(NAME_PLACE_ENVIRONMENT);
    FOR_EACH (variable, variables)
        if (env_get(*variable))
            VEC_PUSH(command.places, path_from(folder, env_get(*variable)));
    return command;
}

bool step_builds_everything(const Step *step) {
    return !step->goals.count || has_word_among(step->goals, WHOLE_PROJECT_GOALS);
}

bool step_takes_cmake_options(const Step *step) {
    if (step->tool != TOOL_CMAKE_CONFIGURE || step->is_in_script)
        return false;
    return step->program == 0 || text_is_among(program_name(step->words.items[0]), LAUNCHERS);
}

Strings step_with_option(const Step *step, const char *option) {
    Strings words = {0};
    for (size_t i = 0; i < step->words.count; i++) {
        VEC_PUSH(words, step->words.items[i]);
        if (i == step->program)
            VEC_PUSH(words, option);
    }
    return words;
}

// "flash_attn" for both Flash-Attn==2.8 and git+https://host/owner/flash-attn.git@main.
static const char *package_of(const char *requirement) {
    const char *address = text_past(requirement, "://");
    if (address) {
        const char *path = text_or(text_past(address, "/"), "");
        requirement = text_until(path_name(text_until(path, "@#")), ".");
    }
    char *name = text_lower(text_until(requirement, "=<>!~[@; "));
    for (char *c = name; *c; c++)
        if (is_one_of(*c, "-."))
            *c = '_';
    return name;
}

bool step_names_package(const Step *step, const char *name) {
    if (step->tool != TOOL_PIP)
        return false;
    FOR_EACH (goal, step->goals)
        if (text_equal(package_of(*goal), package_of(name)))
            return true;
    return false;
}

const char *step_option_value(const Step *step, const char *option) {
    return value_of(step->words, option);
}
