// One call of the stand-in nvcc: replaces its architecture options, and becomes the real nvcc.
#include "build/force.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "consumer/lists.h"
#include "os/file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

// Set for the real nvcc. If that is a wrapper which finds the stand-in again, the circle ends here.
#define INSIDE_VARIABLE "GPUARCH_FORCE_INSIDE"

enum { DEEPEST_OPTIONS_FILE = 8 };

static const char *const FLAG_VARIABLES[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"};

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_OPTIONS_FILE deep
static void add_expanded(Strings *all, Strings words, int depth) {
    Arguments arguments = nvcc_args_split(words);
    FOR_EACH (argument, arguments) {
        bool is_file = argument->role == ARGUMENT_OPTIONS_FILE && depth < DEEPEST_OPTIONS_FILE;
        Strings paths = is_file ? text_words(argument->value, ",") : (Strings){0};
        FOR_EACH (path, paths) {
            const char *text = file_text(*path);
            add_expanded(all, nvcc_words(text ? text : "", NULL), depth + 1);
        }
        for (size_t i = 0; !is_file && i < argument->count; i++)
            VEC_PUSH(*all, words.items[argument->first + i]);
    }
}

static NvccCall read_call(Strings words) {
    Strings all = {0};
    for (size_t i = 0; i < COUNT_OF(FLAG_VARIABLES); i++)
        if (env_get(FLAG_VARIABLES[i]))
            add_expanded(&all, nvcc_words(env_get(FLAG_VARIABLES[i]), NULL), 0);
    add_expanded(&all, words, 0);
    return nvcc_args_read(all);
}

static const char *clean_files(const Shim *shim, const char *list, int depth);

// The text without architecture options, and with cleaned copies for the files that it names.
// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_OPTIONS_FILE deep
static const char *clean_text(const Shim *shim, const char *text, int depth) {
    Spans spans = {0};
    Buffer cleaned = {0};
    size_t copied = 0;
    Arguments arguments = nvcc_args_split(nvcc_words(text, &spans));
    for (size_t i = 0; i < arguments.count && spans.count; i++) {
        const Argument *argument = &arguments.items[i];
        const char *files = argument->role == ARGUMENT_OPTIONS_FILE
                                ? clean_files(shim, argument->value, depth)
                                : argument->value;
        if (argument->role != ARGUMENT_ARCH && text_equal(files, argument->value))
            continue;
        buffer_add_bytes(&cleaned, text + copied, spans.items[argument->first].start - copied);
        if (argument->role != ARGUMENT_ARCH)
            buffer_printf(&cleaned, "-optf %s", text_double_quoted(files));
        copied = spans.items[argument->first + argument->count - 1].end;
    }
    buffer_add(&cleaned, text + copied);
    return cleaned.data;
}

// The build's own files stay as they are: a copy goes into the stand-in's folder.
// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_OPTIONS_FILE deep
static const char *clean_files(const Shim *shim, const char *list, int depth) {
    Strings paths = text_words(list, ",");
    bool changed = false;
    FOR_EACH (path, paths) {
        const char *text = depth < DEEPEST_OPTIONS_FILE ? file_text(*path) : NULL;
        Buffer cleaned = {0};
        buffer_add(&cleaned, text ? clean_text(shim, text, depth + 1) : "");
        if (!text || text_equal(text, cleaned.data))
            continue;
        *path = text_format("%s/options-%016" PRIx64, shim->folder,
                            bytes_hash(cleaned.data, cleaned.size));
        file_replace(*path, &cleaned,
                     FILE_DISPOSABLE); // if this fails, so does nvcc, naming the file
        changed = true;
    }
    return changed ? strings_join(paths, ",") : list;
}

// A call that only compiles has its -dlto spelled as code=lto_NN.
static Strings rewrite(const Shim *shim, Strings words, const NvccCall *call, Targets targets) {
    bool compiles_lto = call->stops_before_link && call->has_lto_option;
    Strings result = compiles_lto || (call->has_lto_code && !call->has_lto_option)
                         ? list_lto_words(targets)
                         : list_gencode_words(targets);
    if (call->has_lto_code && call->has_cubin_code && !call->has_lto_option) {
        Strings cubins = list_gencode_words(targets);
        FOR_EACH (word, cubins)
            strings_add_unique(&result, *word);
    }
    Arguments arguments = nvcc_args_split(words);
    FOR_EACH (argument, arguments) {
        const char *files = argument->role == ARGUMENT_OPTIONS_FILE
                                ? clean_files(shim, argument->value, 0)
                                : argument->value;
        if (argument->role == ARGUMENT_ARCH ||
            (argument->role == ARGUMENT_LTO && !nvcc_call_keeps_lto_option(call)))
            continue;
        if (!text_equal(files, argument->value))
            VEC_PUSH(result, text_format("--options-file=%s", files));
        for (size_t i = 0; text_equal(files, argument->value) && i < argument->count; i++)
            VEC_PUSH(result, words.items[argument->first + i]);
    }
    for (size_t i = 0; i < COUNT_OF(FLAG_VARIABLES); i++)
        if (env_get(FLAG_VARIABLES[i]))
            setenv(FLAG_VARIABLES[i], clean_text(shim, env_get(FLAG_VARIABLES[i]), 0), 1);
    return result;
}

static void log_call(ForceAction action, const NvccCall *call, Targets targets) {
    int fd = env_get(FORCE_LOG_VARIABLE) && action != FORCE_NOT_A_BUILD
                 ? open(env_get(FORCE_LOG_VARIABLE), O_WRONLY | O_APPEND | O_CLOEXEC)
                 : -1;
    if (fd < 0)
        return;
    const char *asked = text_printable(force_describe_call(call));
    const char *remark =
        call->wants_one_ptx || call->wants_one_cubin ? " (its output takes one architecture)" : "";
    if (call->has_lto_option && call->has_cuda_source && !call->stops_before_link)
        remark = " (without -dlto, which needs compiling and linking apart)";
    const char *line =
        action == FORCE_REWRITE
            ? text_format("from %s to %s%s\n", asked, targets_text(targets), remark)
            : text_format("left alone: %s%s\n", asked,
                          action == FORCE_SPECIALISED ? " (only a or f targets)" : remark);
    fd_write_all(fd, line, strlen(line));
    close(fd);
}

// So that ccache, or a wrapper script, looks past the stand-in for the next nvcc.
static void hide_stand_ins(const Shim *shim) {
    Strings folders = text_fields(env_get("PATH") ? env_get("PATH") : "", ':'), kept = {0};
    FOR_EACH (folder, folders)
        if (!strstr(*folder, "/force/") || !shim_is_in(*folder))
            VEC_PUSH(kept, *folder);
    setenv("PATH", strings_join(kept, ":"), 1);
    setenv("CUDA_HOME", shim->root, 1);
    setenv("CUDA_PATH", shim->root, 1);
    setenv(INSIDE_VARIABLE, "1", 1);
}

int command_as_nvcc(Strings words) {
    Shim shim, current;
    if (!shim_load(words.items[0], &shim)) {
        output_message(text_format("error: the stand-in nvcc in %s is damaged; run the build under "
                                   "`gpuarch exec --force` again",
                                   words.items[0]));
        return STATUS_MACHINE;
    }
    if (env_get(INSIDE_VARIABLE)) {
        words.items[0] = path_join(shim.root, "bin/nvcc");
        return output_become(words);
    }
    if (env_get(FORCE_FOLDER_VARIABLE) && shim_load(env_get(FORCE_FOLDER_VARIABLE), &current))
        shim.plan = current.plan;
    Strings arguments = {words.items + 1, words.count - 1, 0},
            command = command_of(shim.nvcc, NULL);
    NvccCall call = read_call(arguments);
    Targets targets = {0};
    ForceAction action = force_decide(&call, &shim.plan, &targets);
    if (action == FORCE_REWRITE)
        arguments = rewrite(&shim, arguments, &call, targets);
    log_call(action, &call, targets);
    FOR_EACH (argument, arguments)
        VEC_PUSH(command, *argument);
    hide_stand_ins(&shim);
    return output_become(command);
}
