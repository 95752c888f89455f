#include "commands/exec/command_line.h"

#include "core/model/toolkit.h"
#include "os/file.h"
#include "os/process.h"
#include "read/compiles/build_names.h"
#include "read/compiles/shell_script.h"

enum { MOST_NAMED_IN_A_MESSAGE = 3 };

static const char SHELLS[] = "sh bash dash zsh ksh";
static const char LAUNCHERS[] =
    "env nice nohup time timeout taskset stdbuf srun sudo exec command ccache sccache";
static const char WHOLE_PROJECT_GOALS[] = "all install ALL_BUILD INSTALL";
// The value of each of these is the next word, which is then no goal.
static const char MAKE_OPTIONS_WITH_A_VALUE[] =
    "-C --directory -f --file --makefile -I --include-dir -o -W -E --eval";
static const char NINJA_OPTIONS_WITH_A_VALUE[] = "-C -f -d -w";
static const char PIP_OPTIONS_WITH_A_VALUE[] =
    "-r --requirement -c --constraint -i --index-url --extra-index-url -f --find-links --python -w "
    "--wheel-dir --prefix -t --target --root -C --config-settings --no-binary --only-binary";
// With one of these, make and ninja build nothing.
static const char IDLE_OPTIONS[] = "-n --dry-run --just-print -q --question --version --help -h -t";

static const char CMAKE_OPTIONS_WITH_A_VALUE[] =
    "-S -B -C -D -U -G -T -A --preset --toolchain --install-prefix";
static const char CMAKE_OTHER_MODES[] = "--install --open --find-package -E -P --version --help";

const char *program_name_of(const char *path) {
    const char *name = path_name(path);
    // Windows takes a program's name in any letter case.
    if (text_ends_nocase(name, ".exe"))
        return text_lower(text_slice(name, strlen(name) - strlen(".exe")));
    if (system_kind() == SYSTEM_WINDOWS)
        return text_lower(name);
    return name;
}

bool program_name_is(const char *name, const char *unversioned) {
    const char *version = text_after(name, unversioned);
    return version && (!*version || text_is_made_of(version, DIGITS "."));
}

// The word that follows one of the options, or NULL.
static const char *option_value_in(Strings words, const char *options) {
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
static const char *short_option_value_in(Strings words, const char *option) {
    const char *value = option_value_in(words, option);
    FOR_EACH (word, words)
        value = text_or(value, text_after(*word, option));
    return value;
}

static Strings words_after(Strings words, size_t index) {
    return (Strings){.items = words.items + index + 1, .count = words.count - index - 1};
}

static void read_operands(Step *step, Strings arguments, const char *options_with_a_value) {
    for (size_t i = 0; i < arguments.count; i++) {
        const char *word = arguments.items[i];
        bool is_number = is_digit(word[0]) && text_is_made_of(word, DIGITS ".");
        if (text_is_among(word, options_with_a_value))
            i++;
        else if (word[0] != '-' && step->tool == TOOL_MAKE && strchr(word, '='))
            VEC_PUSH(step->settings, word);
        else if (word[0] != '-' && !is_number && !strpbrk(word, "$`"))
            VEC_PUSH(step->goals, word);
    }
}

// The values of an option that may be repeated: -f FILE, -fFILE, --file FILE or --file=FILE.
static Strings all_values_of(Strings arguments, const char *short_name, const char *long_names) {
    Strings values = {0};
    for (size_t i = 0; i < arguments.count; i++) {
        const char *word = arguments.items[i];
        bool is_alone = text_equal(word, short_name) || text_is_among(word, long_names);
        if (is_alone && i + 1 < arguments.count)
            VEC_PUSH(values, arguments.items[++i]);
        else if (!is_alone && text_is_among(text_until(word, "="), long_names))
            VEC_PUSH(values, text_past(word, "="));
        else if (!is_alone && text_starts(word, short_name))
            VEC_PUSH(values, text_after(word, short_name));
    }
    return values;
}

static bool has_only_idle_goals(const Step *step) {
    FOR_EACH (goal, step->goals)
        if (!name_is(NAME_IDLE_GOAL, *goal))
            return false;
    return step->goals.count > 0;
}

static void read_make_settings(Step *step, Strings arguments) {
    Strings folders = all_values_of(arguments, "-I", "--include-dir");
    FOR_EACH (folder, folders)
        VEC_PUSH(step->settings, text_format("-I%s", *folder));
    Strings texts = all_values_of(arguments, "-E", "--eval");
    FOR_EACH (text, texts)
        VEC_PUSH(step->settings, text_format("--eval=%s", *text));
    if (has_word_among(arguments, "-e --environment-overrides"))
        VEC_PUSH(step->settings, "-e");
}

// Turns -sC into -s and -C. The first letter that takes a value keeps the rest of the word.
static Strings with_short_options_apart(Strings arguments, const char *letters_with_a_value) {
    Strings apart = {0};
    FOR_EACH (word, arguments) {
        if (**word != '-' || is_one_of((*word)[1], "-")) {
            VEC_PUSH(apart, *word);
            continue;
        }
        const char *letter = *word + 1;
        for (; letter[0] && letter[1] && !is_one_of(*letter, letters_with_a_value); letter++)
            VEC_PUSH(apart, text_format("-%c", *letter));
        VEC_PUSH(apart, text_format("-%s", letter));
    }
    return apart;
}

static void read_make_or_ninja(Step *step, Tool tool, Strings arguments) {
    arguments = with_short_options_apart(arguments, tool == TOOL_MAKE ? "CEIOWfjlo" : "Cdfjkltw");
    step->tool = tool;
    // Each -C starts from the one before it.
    Strings folders = all_values_of(arguments, "-C", "--directory");
    FOR_EACH (folder, folders)
        step->folder = path_from(step->folder, *folder);
    step->rule_files = all_values_of(arguments, "-f", "--file --makefile");
    read_operands(step, arguments,
                  tool == TOOL_MAKE ? MAKE_OPTIONS_WITH_A_VALUE : NINJA_OPTIONS_WITH_A_VALUE);
    if (tool == TOOL_MAKE)
        read_make_settings(step, arguments);
    if (has_word_among(arguments, IDLE_OPTIONS) || has_only_idle_goals(step))
        step->tool = TOOL_IDLE;
}

static void take_preset(Step *step, Preset preset) {
    step->folder = text_or(preset.folder, step->folder);
    step->preset = preset;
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
    step->tool = TOOL_CMAKE_BUILD;
    const char *folder = option_value_in(arguments, "--build");
    const char *preset = option_value_in(arguments, "--preset");
    if (folder && folder[0] != '-')
        step->folder = path_from(step->folder, folder);
    else if (preset)
        take_preset(step, preset_for_building(step->folder, preset));
    step->goals = cmake_targets(arguments);
    if (!step->goals.count)
        step->goals = step->preset.goals;
    if (has_only_idle_goals(step))
        step->tool = TOOL_IDLE;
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
    const char *source = text_or(short_option_value_in(arguments, "-S"),
                                 operand_with(arguments, start, "CMakeLists.txt"));
    step->source = path_from(start, text_or(source, text_or(configured, ".")));
    const char *preset = option_value_in(arguments, "--preset");
    if (preset)
        take_preset(step, preset_for_configuring(step->source, preset));
    const char *folder = text_or(short_option_value_in(arguments, "-B"), configured);
    if (folder)
        step->folder = path_from(start, folder);
}

static void read_cmake(Step *step, Strings arguments) {
    if (strings_contain(arguments, "--build")) {
        read_cmake_build(step, arguments);
    } else if (strings_contain(arguments, "--workflow")) {
        step->tool = TOOL_CMAKE_BUILD;
        const char *name = text_or(option_value_in(arguments, "--preset"),
                                   option_value_in(arguments, "--workflow"));
        take_preset(step, preset_for_workflow(step->folder, name));
    } else if (!has_word_among(arguments, CMAKE_OTHER_MODES)) {
        read_cmake_configure(step, arguments);
    }
}

// Returns false when the word names no program that is known here.
static bool read_tool(Step *step, const char *word, Strings arguments) {
    const char *name = program_name_of(word);
    if (text_is_among(name, "make gmake mingw32-make")) {
        read_make_or_ninja(step, TOOL_MAKE, arguments);
    } else if (text_is_among(name, "ninja ninja-build samu")) {
        read_make_or_ninja(step, TOOL_NINJA, arguments);
    } else if (text_equal(name, "meson") && arguments.count) {
        if (text_is_among(arguments.items[0], "compile install"))
            read_make_or_ninja(step, TOOL_NINJA, words_after(arguments, 0));
    } else if (program_name_is(name, "cmake")) {
        read_cmake(step, arguments);
    } else if (text_equal(name, "setup.py")) {
        if (has_word_among(arguments, "build build_ext install develop bdist_wheel"))
            step->tool = TOOL_SETUP_PY;
    } else if (program_name_is(name, "python") &&
               text_equal(option_value_in(arguments, "-m"), "build")) {
        step->tool = TOOL_SETUP_PY;
    } else if (program_name_is(name, "pip") || text_is_among(name, "uv poetry pdm")) {
        if (has_word_among(arguments, "install wheel download sync add build"))
            step->tool = TOOL_PIP;
        read_operands(step, arguments, PIP_OPTIONS_WITH_A_VALUE);
    } else {
        return false;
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

// The index of the first word that is no launcher, none of its options, and no assignment.
static size_t skip_launchers(Strings words) {
    size_t i = 0;
    while (i + 1 < words.count &&
           (text_is_among(program_name_of(words.items[i]), LAUNCHERS) ||
            is_one_of(words.items[i][0], "-" DIGITS) || strchr(words.items[i], '=')))
        i++;
    return i;
}

Step step_read(Strings words, const char *folder) {
    Step step = {.words = words, .folder = folder};
    if (!words.count)
        return step;
    size_t first = skip_launchers(words);
    for (size_t i = 0; i < first; i++)
        if (words.items[i][0] != '-' && strchr(words.items[i], '='))
            VEC_PUSH(step.environment, words.items[i]);
    const char *name = program_name_of(words.items[first]);
    if (name_is(NAME_IDLE_PROGRAM, name) || strchr(name, '=')) {
        step.tool = TOOL_IDLE;
        step.has_known_program = text_equal(name, "ctest");
        return step;
    }
    for (size_t i = first; i < words.count && !step.has_known_program; i++) {
        step.has_known_program = read_tool(&step, words.items[i], words_after(words, i));
        step.program = step.has_known_program ? i : 0;
    }
    return step;
}

static void add_step(CommandLine *command, Step step, const char *start) {
    VEC_PUSH(command->steps, step);
    VEC_PUSH(command->places, step.folder);
    // CMake takes its paths from where it was started, and leaves custom outputs in the sources.
    if (step.tool == TOOL_CMAKE_CONFIGURE || option_value_in(step.words, "--preset")) {
        VEC_PUSH(command->places, start);
        add_places(command, step.words, start);
    } else {
        add_places(command, step.words, step.folder);
    }
}

static void add_script_steps(CommandLine *command, const char *script, const Step *shell) {
    ScriptPrograms programs = shell_script_read(script, command->folder, SCRIPT_TO_RUN);
    FOR_EACH (program, programs) {
        Step step = step_read(program->words, program->folder);
        Strings environment = {0};
        strings_add_all(&environment, shell->environment);
        strings_add_all(&environment, program->exported);
        strings_add_all(&environment, step.environment);
        step.environment = environment;
        step.is_in_script = true;
        add_step(command, step, program->folder);
    }
}

// The text that follows `sh -c` or `cmd /c`, or NULL.
static const char *script_in_command(Strings words) {
    if (words.count && text_equal(program_name_of(words.items[0]), "cmd")) {
        Buffer line = {0};
        buffer_add(&line, "cmd");
        Strings arguments = words_after(words, 0);
        FOR_EACH (word, arguments)
            buffer_printf(&line, strchr(*word, ' ') ? " \"%s\"" : " %s", *word);
        return windows_cmd_script(buffer_text(&line));
    }
    bool is_in_shell = false;
    for (size_t i = 0; i + 1 < words.count; i++) {
        const char *word = words.items[i];
        if (is_in_shell && word[0] == '-' && word[1] != '-' && strchr(word, 'c'))
            return words.items[i + 1];
        if (text_is_among(program_name_of(word), SHELLS))
            is_in_shell = true;
    }
    return NULL;
}

const char *command_start_folder(void) {
    return path_from(text_or(path_real("."), "/"), ".");
}

const char *path_as_shown(const char *path) {
    const char *relative = text_after(path_join(path, ""), path_join(command_start_folder(), ""));
    if (!relative || relative[0] == '-')
        return path;
    return *relative ? text_slice(relative, strlen(relative) - 1) : ".";
}

CommandLine command_line_read(Strings words, const char *folder) {
    CommandLine command = {.folder = folder};
    Step whole = step_read(words, folder);
    const char *script = script_in_command(words);
    if (script)
        add_script_steps(&command, script, &whole);
    else
        add_step(&command, whole, folder);
    Strings variables = name_patterns(NAME_PLACE_ENVIRONMENT);
    FOR_EACH (variable, variables)
        if (env_get(*variable))
            VEC_PUSH(command.places, path_from(folder, env_get(*variable)));
    return command;
}

// It is empty where the command runs several programs, or none.
static const char *name_of_sole_program(const CommandLine *line) {
    const Step *step = line->steps.items;
    if (line->steps.count != 1 || !step->words.count)
        return "";
    return program_name_of(step->words.items[skip_launchers(step->words)]);
}

bool command_is_one_compile(const CommandLine *line) {
    const char *name = name_of_sole_program(line);
    return text_equal(name, "nvcc") || compiler_name_is_clang(name);
}

bool command_is_configure_script(const CommandLine *line) {
    return text_equal(name_of_sole_program(line), "configure");
}

bool step_starts_its_program(const Step *step) {
    if (!step->has_known_program)
        return false;
    return step->program == skip_launchers(step->words) ||
           text_is_among(program_name_of(step->words.items[0]), LAUNCHERS);
}

bool step_builds_everything(const Step *step) {
    return !step->goals.count || has_word_among(step->goals, WHOLE_PROJECT_GOALS);
}

bool step_takes_cmake_options(const Step *step) {
    return step->tool == TOOL_CMAKE_CONFIGURE && !step->is_in_script &&
           step_starts_its_program(step);
}

Strings step_with_option(const Step *step, Strings command, const char *option) {
    Strings words = {0};
    strings_add_all(&words, (Strings){.items = command.items, .count = step->program + 1});
    VEC_PUSH(words, option);
    strings_add_all(&words, words_after(command, step->program));
    return words;
}

// "flash_attn" for both Flash-Attn==2.8 and git+https://host/owner/flash-attn.git@main.
static const char *requirement_name(const char *requirement) {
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
        if (text_equal(requirement_name(*goal), requirement_name(name)))
            return true;
    return false;
}

const char *step_option_value(const Step *step, const char *options) {
    return option_value_in(step->words, options);
}

const char *cmake_cache_value(const char *folder, const char *name) {
    const char *cache = text_or(file_text(path_join(folder, "CMakeCache.txt")), "");
    const char *entry = strstr(text_format("\n%s", cache), text_format("\n%s:", name));
    return entry ? text_past(text_until(entry + 1, "\r\n"), "=") : NULL;
}

bool step_is_python(const Step *step) {
    return step->tool == TOOL_PIP || step->tool == TOOL_SETUP_PY;
}

bool step_is_make_or_ninja(const Step *step) {
    return step->tool == TOOL_MAKE || step->tool == TOOL_NINJA;
}

const char *first_few_of(Strings names) {
    return strings_sentence(names, "and", MOST_NAMED_IN_A_MESSAGE);
}
