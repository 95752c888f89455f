#include "build/generated.h"

#include "build/names.h"
#include "os/file.h"

enum { LARGEST_RULES_FILE = 1 << 30 };

bool generated_is_folder(const char *folder) {
    Strings marks = name_patterns(NAME_GENERATED);
    FOR_EACH (mark, marks)
        if (path_exists(path_join(folder, *mark)))
            return true;
    return false;
}

static Strings lines_of(const char *path) {
    Buffer text = {0};
    file_read(path, LARGEST_RULES_FILE, &text);
    return text_words(buffer_text(&text), "\r\n");
}

// `statement` is "OUTPUT...: RULE INPUT...", in which a $ makes the next character ordinary.
static void add_ninja_statement(Strings *outputs, const char *statement, const char *folder) {
    Strings names = {0};
    Buffer name = {0};
    const char *c = statement;
    for (; *c && *c != ':'; c++) {
        if (*c == '$' && c[1]) {
            buffer_add_char(&name, *++c);
        } else if (*c != ' ') {
            buffer_add_char(&name, *c);
        } else {
            VEC_PUSH(names, buffer_text(&name));
            name = (Buffer){0};
        }
    }
    VEC_PUSH(names, buffer_text(&name));
    if (text_starts(c, ": phony"))
        return;
    FOR_EACH (output, names)
        if (**output)
            VEC_PUSH(*outputs, path_from(folder, *output));
}

// With several configurations, CMake keeps the statements of each in a file of its own.
static void add_ninja_outputs(Strings *outputs, const char *folder) {
    Strings files = folder_find(path_join(folder, "CMakeFiles"), "impl-");
    VEC_PUSH(files, path_join(folder, "build.ninja"));
    FOR_EACH (file, files) {
        Strings lines = lines_of(*file);
        FOR_EACH (line, lines)
            if (text_starts(*line, "build "))
                add_ninja_statement(outputs, *line + strlen("build "), folder);
    }
}

// For make, CMake lists each target's outputs in the script that cleans them, one to a line.
static void add_makefile_outputs(Strings *outputs, const char *folder) {
    Strings targets = lines_of(path_join(folder, "CMakeFiles/TargetDirectories.txt"));
    FOR_EACH (target, targets) {
        const char *start = path_parent(path_parent(*target));
        Strings lines = lines_of(path_join(*target, "cmake_clean.cmake"));
        FOR_EACH (line, lines) {
            const char *quoted = text_after(text_trim(*line), "\"");
            if (quoted)
                VEC_PUSH(*outputs, path_from(start, text_until(quoted, "\"")));
        }
    }
}

Strings generated_outputs(const char *folder) {
    Strings outputs = {0};
    add_ninja_outputs(&outputs, folder);
    add_makefile_outputs(&outputs, folder);
    return outputs;
}

const char *generated_cmake_setting(const char *folder, const char *name) {
    Strings lines = lines_of(path_join(folder, "CMakeCache.txt"));
    const char *start = text_format("%s:", name);
    FOR_EACH (line, lines)
        if (text_starts(*line, start))
            return text_past(*line, "=");
    return NULL;
}
