#include "build/environment.h"
#include "build/force.h"
#include "cli/commands.h"
#include "cli/exec_start.h"
#include "cli/output.h"

static int run_forced(const Session *session, const Force *force) {
    const Options *options = session->options;
    CommandEnd end = exec_run(options->operands);
    Diagnostics diags = {0};
    CallSummary summary = force_finish(force, &diags);
    FOR_EACH (line, summary.lines)
        output_message(*line);
    output_diagnostics(options, &diags);
    if (end.status)
        return process_end_like(end);
    if (!summary.calls && session->request.policy.strict)
        return STATUS_UNSERVED;
    return STATUS_OK;
}

int command_exec_build(Session *session) {
    const Options *options = session->options;
    Diagnostics *diags = &session->diags;
    if (!options->operands.count)
        options_reject(diags, "exec needs a command", "for example: gpuarch exec -- pip install .");
    Report report = session_plan(session, &FORMAT_EXEC);
    if (options->force && !report.request.toolkit.nvcc && session_is_sound(session))
        options_reject(diags,
                       "--force stands in front of an installed nvcc, but --cuda plans without one",
                       "use --nvcc in place of --cuda");
    if (!diag_status(diags))
        environment_export_plan(&report, diags);
    session_apply_strict(session);
    Force force = {0};
    if (!diag_status(diags) && options->force)
        force = force_start(&report.request.toolkit, &report.plan, diags);
    Status status = output_diagnostics(options, diags);
    if (status)
        return (int)status;
    if (options->force)
        return run_forced(session, &force);
    return exec_become(options->operands);
}
