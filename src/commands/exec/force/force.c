#include "commands/exec/force/force.h"

#include "base/arena.h"
#include "base/map.h"
#include "commands/exec/environment.h"
#include "os/env.h"
#include "os/file.h"
#include "os/handle.h"
#include "os/process.h"

enum { LARGEST_LOG = 256 << 20 };

static const char LOG_VARIABLE[] = "GPUARCH_FORCE_LOG";
static const char REWRITTEN[] = "from ";
// These two lines stand for facts, and are not calls.
static const char PROBED[] = "probed";
static const char REACHED_LOWER[] = "reached lower";

// Makes an empty log in the folder, and names it in the environment. NULL if that fails.
static const char *call_log_start(const char *folder) {
    const char *path = file_create_unique(path_join(folder, "calls-"));
    if (path)
        env_set(LOG_VARIABLE, path);
    return path;
}

static Buffer describe(const NvccCall *call, const Rewrite *rewrite) {
    const char *asked = text_printable(rewrite_describe_call(call));
    Buffer line = {0};
    if (rewrite->action == FORCE_REWRITE)
        buffer_printf(&line, "%s%s to %s", REWRITTEN, asked, targets_text(rewrite->targets));
    else
        buffer_printf(&line, "left alone: %s", asked);
    if (rewrite->remark)
        buffer_printf(&line, " (%s)", rewrite->remark);
    buffer_add_char(&line, '\n');
    return line;
}

static void append(const char *lines) {
    const char *path = env_get(LOG_VARIABLE);
    if (!path)
        return;
    File *log = file_open_append(path);
    if (log)
        file_write(log, lines, strlen(lines));
    file_close(log);
}

void call_log_add(const NvccCall *call, const Rewrite *rewrite) {
    if (rewrite->action == FORCE_NOT_A_BUILD)
        return;
    Buffer lines = describe(call, rewrite);
    if (rewrite_reaches_lower(call, rewrite))
        buffer_printf(&lines, "%s\n", REACHED_LOWER);
    append(buffer_text(&lines));
}

void call_log_add_probe(void) {
    append(text_format("%s\n", PROBED));
}

// Each different line once, after the number of times that it came.
static void add_counted(Strings *lines, Strings calls) {
    Map counts = {0};
    Strings kinds = {0};
    FOR_EACH (call, calls) {
        size_t *count = map_get(&counts, *call);
        if (!count) {
            count = arena_alloc(sizeof *count);
            map_set(&counts, *call, count);
            VEC_PUSH(kinds, *call);
        }
        *count += 1;
    }
    FOR_EACH (kind, kinds) {
        const size_t *count = map_get(&counts, *kind);
        VEC_PUSH(*lines, text_format("  %zu %s", *count, *kind));
    }
}

CallSummary call_log_finish(const char *path) {
    Buffer log = {0};
    file_read(path, LARGEST_LOG, &log);
    path_remove(path);
    Strings lines = text_words(buffer_text(&log), "\n");
    CallSummary summary = {.was_reached = lines.count > 0};
    Strings calls = {0};
    FOR_EACH (line, lines) {
        if (text_equal(*line, REACHED_LOWER))
            summary.reached_lower = true;
        else if (!text_equal(*line, PROBED))
            VEC_PUSH(calls, *line);
    }
    if (!calls.count)
        return summary;
    size_t rewritten = 0;
    FOR_EACH (call, calls)
        if (text_starts(*call, REWRITTEN))
            rewritten++;
    const char *total = text_counted(calls.count, "nvcc call");
    VEC_PUSH(summary.lines, text_format("rewrote %zu of %s", rewritten, total));
    add_counted(&summary.lines, calls);
    return summary;
}

static ForcePlan force_plan_of(const Plan *plan) {
    ForcePlan forced = {.targets = plan->targets};
    FOR_EACH (outcome, plan->outcomes)
        if (outcome_runs(outcome))
            targets_add(&forced.gpus, (Target){CODE_CUBIN, outcome->group->cc, VARIANT_PLAIN});
    return forced;
}

static void point_environment_at(const Shim *shim) {
    env_list_prepend("PATH", shim_path_folder(shim));
    // ccache in front of the stand-in sees the options before they are replaced.
    env_list_prepend("CCACHE_EXTRAFILES", shim_plan_file(shim));
    env_set(FORCE_FOLDER_VARIABLE, shim->folder);
    const char *nvcc = shim_toolkit_nvcc(shim->folder);
    environment_choose_stand_in(shim_toolkit_folder(shim), nvcc);
    // PyTorch would otherwise take the nvcc under CUDA_HOME, which on Windows is the real one.
    if (system_kind() == SYSTEM_WINDOWS && !env_get("PYTORCH_NVCC"))
        env_set("PYTORCH_NVCC", nvcc);
}

Force force_start(const Toolkit *toolkit, const Plan *plan, ForceRule rule, Diagnostics *diags) {
    Force force = {.shim = {.nvcc = toolkit->nvcc, .root = toolkit->root}};
    force.shim.plan = force_plan_of(plan);
    force.shim.plan.rule = rule;
    force.shim.plan.toolkit = toolkit->version;
    if (!shim_create(&force.shim, diags))
        return force;
    point_environment_at(&force.shim);
    force.log = call_log_start(force.shim.folder);
    if (!force.log)
        shim_report_unwritable(&force.shim, diags);
    return force;
}

void force_report_not_reached(const Toolkit *toolkit, Diagnostics *diags) {
    Diagnostic *warning =
        diag_add(diags, "nvcc-not-reached", "nvcc was never reached, so nothing was rewritten");
    warning->fix = "if the build was up to date or cached, clean it; if it names nvcc by its full "
                   "path, give it $CUDACXX, or configure it afresh under --force";
    if (toolkit->clang)
        warning->fix =
            "--force does not reach clang: give the build the flags of `gpuarch -f clang`";
}

void force_explain_failure(const CallSummary *summary, Diagnostics *diags) {
    if (!summary->reached_lower)
        return;
    diag_add(diags, "forced-lower",
             "--force gave a source file an older architecture than it asked for, which may "
             "lack a feature that it uses")
        ->fix = "--force=narrow adds no target; or leave the older GPUs out of this build";
}
