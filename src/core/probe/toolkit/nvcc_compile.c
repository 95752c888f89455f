#include "core/probe/toolkit/nvcc_compile.h"

#include "base/arena.h"
#include "core/consumer/nvcc.h"
#include "core/probe/toolkit/nvcc.h"
#include "os/file.h"

// Returns NULL when there is no folder to write in, where nvcc could not work either.
static const char *write_temporary(const char *text) {
    const char *path = file_create_unique(path_join(folder_for_temporaries(), "gpuarch-"));
    if (!path)
        return NULL;
    Buffer contents = {0};
    buffer_add(&contents, text);
    if (file_replace(path, &contents, FILE_DISPOSABLE))
        return path;
    path_remove(path);
    return NULL;
}

Child nvcc_compile_nothing(const char *nvcc, int seconds) {
    const char *source = write_temporary("");
    if (!source) {
        Child child = {.end = CHILD_EXITED, .code = 1};
        buffer_printf(&child.output, "error: cannot write in %s", folder_for_temporaries());
        return child;
    }
    const char *object = text_format("%s.o", source);
    Child child = {.command = nvcc_command(nvcc)};
    strings_add_all(&child.command, command_of("-c", source, "-o", object, NULL));
    children_run(&child, 1, seconds);
    path_remove(source);
    path_remove(object);
    return child;
}

static NvrtcResult result_of(const Child *child) {
    if (child_succeeded(child))
        return (NvrtcResult){.end = NVRTC_COMPILED, .text = ""};
    if (child->end == CHILD_EXITED)
        return (NvrtcResult){.end = NVRTC_REJECTED, .text = buffer_text(&child->output)};
    return (NvrtcResult){.end = NVRTC_FAULTY, .text = child_failure(child)};
}

// A fat binary, unlike a bare cubin, also has room for the targets of NVCC_APPEND_FLAGS.
static Child compile_child(const char *nvcc, const char *path, Strings options, Target cubin,
                           const char *output) {
    Strings command = nvcc_command(nvcc);
    strings_add_all(&command, options);
    strings_add_all(&command, command_of("-fatbin", "-gencode", gencode_value(cubin), path, "-o",
                                         output, NULL));
    return (Child){.command = command};
}

NvrtcResult *nvcc_compile_file(const char *nvcc, const char *path, Strings options, Targets cubins,
                               int seconds) {
    const char *stem = write_temporary("");
    if (!stem)
        return NULL;
    Strings outputs = {0};
    Child *children = arena_array(cubins.count, sizeof *children);
    for (size_t i = 0; i < cubins.count; i++) {
        VEC_PUSH(outputs, text_format("%s-%zu.fatbin", stem, i));
        children[i] = compile_child(nvcc, path, options, cubins.items[i], outputs.items[i]);
    }
    children_run(children, cubins.count, seconds);
    FOR_EACH (output, outputs)
        path_remove(*output);
    path_remove(stem);

    NvrtcResult *results = arena_array(cubins.count, sizeof *results);
    size_t rejected = 0;
    for (size_t i = 0; i < cubins.count; i++) {
        results[i] = result_of(&children[i]);
        if (results[i].end == NVRTC_REJECTED)
            rejected++;
    }
    if (rejected < cubins.count)
        return results;
    Child empty = nvcc_compile_nothing(nvcc, seconds);
    if (!child_succeeded(&empty))
        return NULL;
    return results;
}

NvrtcResult *nvcc_compile_text(const char *nvcc, const char *source, Targets cubins, int seconds) {
    const char *path = write_temporary(source);
    if (!path)
        return NULL;
    NvrtcResult *results = nvcc_compile_file(nvcc, path, (Strings){0}, cubins, seconds);
    path_remove(path);
    return results;
}
