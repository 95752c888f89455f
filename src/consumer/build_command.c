#include "consumer/build_command.h"

static const char WRAPPERS[] = "env nice nohup time timeout taskset stdbuf srun";
static const char BUILD_TOOLS[] = "cmake cmake3 make gmake ninja ctest pip pip3 uv";
static const char CMAKE_MODES[] =
    "--build --install --open --workflow --find-package -E -P --version --help";
static const char CMAKE_TAKING_A_VALUE[] =
    "-B -C -D -U -G -T -A --preset --toolchain --install-prefix";

// "cmake" for both /usr/bin/cmake and CMake.exe.
static const char *program_of(const char *word) {
    Strings parts = text_words(text_lower(word), "/\\");
    if (!parts.count)
        return "";
    return text_until(*VEC_LAST(parts), ".");
}

// `python -m pip` is pip behind a wrapper.
static size_t find_program(Strings words) {
    const char *first = program_of(words.items[0]);
    if (!text_is_among(first, WRAPPERS) && !text_starts(first, "python"))
        return 0;
    for (size_t i = 1; i < words.count; i++)
        if (text_is_among(program_of(words.items[i]), BUILD_TOOLS))
            return i;
    return 0;
}

// The value of an option that is written as "-S DIR" or "-SDIR", or NULL.
static const char *option_value(Strings arguments, const char *option) {
    for (size_t i = 0; i < arguments.count; i++) {
        const char *attached = text_after(arguments.items[i], option);
        if (attached && *attached)
            return attached;
        if (attached && i + 1 < arguments.count)
            return arguments.items[i + 1];
    }
    return NULL;
}

static bool has_cmake_mode(Strings arguments) {
    FOR_EACH (argument, arguments)
        if (text_is_among(*argument, CMAKE_MODES))
            return true;
    return false;
}

static const char *cmake_source(Strings arguments) {
    const char *named = option_value(arguments, "-S");
    if (named)
        return named;
    const char *source = ".";
    for (size_t i = 0; i < arguments.count; i++) {
        if (text_is_among(arguments.items[i], CMAKE_TAKING_A_VALUE))
            i++;
        else if (!text_starts(arguments.items[i], "-"))
            source = arguments.items[i];
    }
    return source;
}

// pip writes the extras of a project after its path, as in .[cuda].
static Strings operands_of(Strings arguments) {
    Strings operands = {0};
    FOR_EACH (argument, arguments)
        if (**argument != '-')
            VEC_PUSH(operands, text_until(*argument, "["));
    return operands;
}

BuildCommand build_command_read(Strings words) {
    BuildCommand command = {.words = words, .program = find_program(words)};
    const char *program = program_of(words.items[command.program]);
    Strings arguments = {
        .items = words.items + command.program + 1,
        .count = words.count - command.program - 1,
    };
    bool is_cmake = text_is_among(program, "cmake cmake3");
    if (is_cmake && !has_cmake_mode(arguments)) {
        command.kind = BUILD_CMAKE_CONFIGURE;
        VEC_PUSH(command.places, cmake_source(arguments));
    } else if (is_cmake) {
        command.kind = BUILD_CONFIGURED;
        VEC_PUSH(command.places, text_or(option_value(arguments, "--build"), "."));
    } else if (text_is_among(program, "make gmake ninja ctest")) {
        command.kind = BUILD_CONFIGURED;
        VEC_PUSH(command.places, text_or(option_value(arguments, "-C"), "."));
    } else if (text_is_among(program, "pip pip3 uv")) {
        // An installer builds the current folder only when it is named.
        command.kind = BUILD_PIP;
        command.places = operands_of(arguments);
    } else {
        command.places = operands_of(arguments);
        VEC_PUSH(command.places, ".");
    }
    return command;
}

Strings build_command_with_option(const BuildCommand *command, const char *option) {
    Strings words = {0};
    for (size_t i = 0; i < command->words.count; i++) {
        VEC_PUSH(words, command->words.items[i]);
        if (i == command->program)
            VEC_PUSH(words, option);
    }
    return words;
}

bool build_command_sets(const BuildCommand *command, const ListVariable *variable) {
    FOR_EACH (word, command->words)
        if (assignment_read(variable, *word))
            return true;
    return false;
}
