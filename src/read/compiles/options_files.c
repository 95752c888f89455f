#include "read/compiles/options_files.h"

#include "core/consumer/nvcc_args.h"
#include "os/env.h"
#include "os/file.h"

#include <inttypes.h>

// Options files may name each other, even in a circle.
enum { DEEPEST_OPTIONS_FILE = 8 };

static const char PREPEND_VARIABLE[] = "NVCC_PREPEND_FLAGS";
static const char APPEND_VARIABLE[] = "NVCC_APPEND_FLAGS";

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_OPTIONS_FILE deep
static void add_expanded(Strings *all, Strings words, const char *folder, int depth) {
    Arguments arguments = nvcc_args_split(words);
    FOR_EACH (argument, arguments) {
        if (argument->role != ARGUMENT_OPTIONS_FILE || depth == DEEPEST_OPTIONS_FILE) {
            for (size_t i = 0; i < argument->count; i++)
                VEC_PUSH(*all, words.items[argument->first + i]);
            continue;
        }
        Strings paths = text_words(argument->value, ",");
        FOR_EACH (path, paths) {
            if (!path_is_absolute(*path))
                *path = path_join(folder, *path);
            const char *text = file_text(*path);
            if (text)
                add_expanded(all, nvcc_words(text, NULL), folder, depth + 1);
        }
    }
}

Strings options_files_expand(Strings words, const char *folder) {
    Strings all = {0};
    add_expanded(&all, words, folder, 0);
    return all;
}

static void add_variable(Strings *all, const char *name, const char *folder) {
    const char *value = env_get(name);
    if (value)
        add_expanded(all, nvcc_words(value, NULL), folder, 0);
}

Strings options_files_expand_with_variables(Strings words, const char *folder) {
    Strings all = {0};
    add_variable(&all, PREPEND_VARIABLE, folder);
    add_expanded(&all, words, folder, 0);
    add_variable(&all, APPEND_VARIABLE, folder);
    return all;
}

static const char *clean_list(const char *list, const char *copies_folder, int depth);

// What takes the argument's place in a text, or NULL when it stays as it is.
// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_OPTIONS_FILE deep
static const char *replacement_of(const Argument *argument, const char *copies_folder, int depth) {
    if (argument->role == ARGUMENT_ARCH)
        return "";
    if (argument->role != ARGUMENT_OPTIONS_FILE)
        return NULL;
    const char *files = clean_list(argument->value, copies_folder, depth);
    if (text_equal(files, argument->value))
        return NULL;
    return text_format("-optf %s", text_double_quoted(files));
}

// All else is copied byte for byte, so that nvcc reads its quotes as it would have.
// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_OPTIONS_FILE deep
static const char *clean_text(const char *text, const char *copies_folder, int depth) {
    Spans spans = {0};
    Arguments arguments = nvcc_args_split(nvcc_words(text, &spans));
    if (!spans.count)
        return text;
    Buffer cleaned = {0};
    size_t copied = 0;
    FOR_EACH (argument, arguments) {
        const char *replacement = replacement_of(argument, copies_folder, depth);
        if (!replacement)
            continue;
        buffer_add_bytes(&cleaned, text + copied, spans.items[argument->first].start - copied);
        buffer_add(&cleaned, replacement);
        copied = spans.items[argument->first + argument->count - 1].end;
    }
    buffer_add(&cleaned, text + copied);
    return buffer_text(&cleaned);
}

// If the copy cannot be written, nvcc fails and names it.
static const char *write_copy(const char *text, const char *copies_folder) {
    Buffer contents = {0};
    buffer_add(&contents, text);
    uint64_t hash = bytes_hash(text, contents.size);
    const char *path = text_format("%s/options-%016" PRIx64, copies_folder, hash);
    file_replace(path, &contents, FILE_DISPOSABLE);
    return path;
}

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_OPTIONS_FILE deep
static const char *clean_list(const char *list, const char *copies_folder, int depth) {
    if (depth == DEEPEST_OPTIONS_FILE)
        return list;
    Strings paths = text_words(list, ",");
    bool changed = false;
    FOR_EACH (path, paths) {
        const char *text = file_text(*path);
        if (!text)
            continue;
        const char *cleaned = clean_text(text, copies_folder, depth + 1);
        if (text_equal(text, cleaned))
            continue;
        *path = write_copy(cleaned, copies_folder);
        changed = true;
    }
    if (!changed)
        return list;
    return strings_join(paths, ",");
}

const char *options_files_clean(const char *list, const char *copies_folder) {
    return clean_list(list, copies_folder, 0);
}

void options_files_clean_variables(const char *copies_folder) {
    const char *const names[] = {PREPEND_VARIABLE, APPEND_VARIABLE};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (env_get(names[i]))
            env_set(names[i], clean_text(env_get(names[i]), copies_folder, 0));
}
