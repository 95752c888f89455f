#include "probe/clang.h"

#include "base/arena.h"
#include "os/file.h"
#include "probe/cache.h"
#include "probe/nvcc.h"

bool clang_read_version(const char *answer, Version *release) {
    const char *number = text_past(answer, "clang version ");
    return number && version_scan(&number, release);
}

// With -### clang shows its steps and runs none. It has no option that lists its CUDA targets.
static Child ask_about(const char *clang, Target target) {
    const char *architecture = text_format("--cuda-gpu-arch=%s", target_name(target));
    return (Child){.command = command_of(clang, "-###", "-x", "cuda", "--cuda-device-only", "-S",
                                         "-nocudainc", "-nocudalib", "--no-cuda-version-check",
                                         architecture, "-", NULL)};
}

// Some releases exit with 0 after refusing a target, so only a step for it counts.
static bool has_step_for(const Child *child, Target target) {
    const char *step = text_format("\"-target-cpu\" \"%s\"", target_name(target));
    return strstr(buffer_text(&child->output), step) != NULL;
}

static bool ask_targets(const char *clang, Targets offered, Targets *known, Diagnostics *diags) {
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
        if (has_step_for(&children[i], offered.items[i]))
            targets_add(known, offered.items[i]);
    }
    return true;
}

bool clang_take_over(const char *clang, Version release, Toolkit *toolkit, Diagnostics *diags) {
    const char *key = text_format("clang\n%s\n%s\n%s", file_stamp(clang), version_text(release),
                                  targets_text(toolkit->targets));
    Targets known = {0};
    const char *entry = cache_get(key);
    if (entry)
        known = targets_from_text(entry);
    else if (ask_targets(clang, toolkit->targets, &known, diags))
        cache_put(key, targets_text(known));
    else
        return false;
    toolkit->targets = known;
    toolkit->clang = clang;
    toolkit->clang_version = release;
    return true;
}
