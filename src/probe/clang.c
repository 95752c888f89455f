#include "probe/clang.h"

#include "base/arena.h"
#include "os/file.h"
#include "probe/cache.h"
#include "probe/nvcc.h"
#include "probe/system.h"

bool clang_read_version(const char *answer, Version *release) {
    const char *number = text_past(answer, "clang version ");
    return number && version_scan(&number, release);
}

static const char *architecture_option(Target target) {
    return text_format("--cuda-gpu-arch=%s", target_name(target_as(target, CODE_CUBIN)));
}

// With -### clang shows its steps and runs none. It has no option that lists its CUDA targets.
static Child ask_about(const char *clang, Target target) {
    return (Child){.command = command_of(clang, "-###", "-x", "cuda", "-c", "-nocudainc",
                                         "-nocudalib", "--no-cuda-version-check",
                                         architecture_option(target), "-", NULL)};
}

// Some releases exit with 0 after refusing a target, so only a step for it counts.
static bool has_step_for(const Child *child, Target target) {
    const char *step = text_format("\"-target-cpu\" \"%s\"", target_name(target));
    return strstr(buffer_text(&child->output), step) != NULL;
}

// The step that packs the images names each one, in the words of an older or a newer fatbinary.
static bool has_step_with_ptx(const Child *child) {
    const char *steps = buffer_text(&child->output);
    return strstr(steps, "profile=compute_") || strstr(steps, "kind=ptx");
}

// The answer is what clang builds when it is given each of the cubins that it knows.
static bool ask_targets(const char *clang, Targets offered, Targets *built, Diagnostics *diags) {
    Child *children = arena_array(offered.count, sizeof *children);
    for (size_t i = 0; i < offered.count; i++)
        children[i] = ask_about(clang, offered.items[i]);
    children_run(children, offered.count, NVCC_SECONDS);
    for (size_t i = 0; i < offered.count; i++) {
        if (children[i].end != CHILD_EXITED) {
            Diagnostic *error = diag_error(diags, STATUS_MACHINE, "nvcc-failed", "%s %s", clang,
                                           child_failure(&children[i]));
            error->fix = "name a working compiler with --nvcc";
            return false;
        }
        if (!has_step_for(&children[i], offered.items[i]))
            continue;
        targets_add(built, offered.items[i]);
        if (has_step_with_ptx(&children[i]))
            targets_add(built, target_as(offered.items[i], CODE_PTX));
    }
    return true;
}

bool clang_take_over(const char *clang, Version release, Toolkit *toolkit, Diagnostics *diags) {
    const char *key = text_format("clang builds\n%s\n%s\n%s", file_stamp(clang),
                                  version_text(release), targets_text(toolkit->targets));
    Targets built = {0};
    const char *entry = cache_get(key);
    if (entry)
        built = targets_from_text(entry);
    else if (ask_targets(clang, toolkit->targets, &built, diags))
        cache_put(key, targets_text(built));
    else
        return false;
    FOR_EACH (target, toolkit->targets)
        if (!targets_contain(built, *target))
            targets_add(&toolkit->unknown_to_clang, *target);
    toolkit->targets = targets_of_kind(built, CODE_CUBIN);
    toolkit->clang_adds_ptx = targets_of_kind(built, CODE_PTX).count > 0;
    toolkit->clang = clang;
    toolkit->clang_version = release;
    return true;
}

// clang wants the headers and nvvm under one folder, which in conda's layout is not the root.
// Debian has no such folder, and its clang knows that layout by itself.
static const char *cuda_path_of(const Toolkit *toolkit) {
    Strings folders = command_of(toolkit->root, NULL);
    Strings includes = system_toolkit_includes(toolkit);
    FOR_EACH (include, includes)
        VEC_PUSH(folders, path_parent(*include));
    FOR_EACH (folder, folders)
        if (path_exists(path_join(*folder, "include/cuda.h")) &&
            path_exists(path_join(*folder, "nvvm")))
            return *folder;
    return NULL;
}

// The path before the word "error" is long, and says nothing.
static const char *first_error(const char *log) {
    const char *message = text_past(log, "error: ");
    if (!message)
        return nvcc_first_error(log);
    return text_excerpt(text_until(message, "\r\n"));
}

// Even for an empty file, clang reads the toolkit's headers through wrappers of its own.
const char *clang_why_unusable(const Toolkit *toolkit, Target target) {
    const char *key = text_format("clang works\n%s\n%s", file_stamp(toolkit->clang),
                                  file_stamp(nvcc_under(toolkit->root)));
    if (cache_get(key))
        return NULL;
    Child child = {.command = command_of(toolkit->clang, "-x", "cuda", "--cuda-device-only",
                                         "-fsyntax-only", architecture_option(target), "-", NULL)};
    const char *cuda_path = cuda_path_of(toolkit);
    if (cuda_path)
        VEC_PUSH(child.command, text_format("--cuda-path=%s", cuda_path));
    children_run(&child, 1, NVCC_SECONDS);
    if (child.end != CHILD_EXITED)
        return child_failure(&child);
    if (!child_succeeded(&child))
        return first_error(buffer_text(&child.output));
    cache_put(key, "");
    return NULL;
}
