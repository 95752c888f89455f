#include "build/build.h"
#include "cli/commands.h"
#include "cli/exec_start.h"
#include "cli/output.h"
#include "cli/session_plan.h"

static BuildOrder order_of(const Session *session, const ExecPlan *planned) {
    const Options *options = session->options;
    const Report *report = &planned->report;
    BuildOrder order = {
        .command = planned->command,
        .project = planned->project,
        .request = &report->request,
        .plan = &report->plan,
        .assignments = report->assignments,
        .names_fleet = session->stated.count > 0,
        .chooses_toolkit = options->nvcc || version_known(report->request.policy.cuda),
        .is_forced = options->force != FORCE_OFF,
        .is_checked = !options->no_check,
        .named = options->built,
    };
    if (options->force == FORCE_NARROW)
        order.rule = FORCE_RULE_NARROW;
    return order;
}

static void print_lines(Strings lines) {
    FOR_EACH (line, lines)
        output_message(*line);
}

static int run_and_judge(Session *session, Build *build) {
    const Options *options = session->options;
    CommandEnd end = exec_run(build->order.command);
    session->diags = (Diagnostics){0};
    if (end.status) {
        print_lines(build_failed(build, &session->diags).rewritten);
        output_diagnostics(options, &session->diags);
        return process_end_like(end);
    }
    BuildEnd result = build_succeeded(build, &session->diags);
    print_lines(result.rewritten);
    if (!options->quiet)
        print_lines(result.verdict);
    if (!diag_status(&session->diags))
        session_apply_strict(session);
    return (int)output_diagnostics(options, &session->diags);
}

int command_exec_build(Session *session) {
    const Options *options = session->options;
    Diagnostics *diags = &session->diags;
    if (!options->operands.count)
        options_reject(diags, "exec needs a command", "for example: gpuarch exec -- pip install .");
    ExecPlan planned = session_plan_exec(session);
    if (options->force && !planned.report.request.toolkit.nvcc && session_is_sound(session))
        options_reject(diags,
                       "--force stands in front of an installed nvcc, but --cuda plans without one",
                       "use --nvcc in place of --cuda");
    session_apply_strict(session);
    Build build = {.order = order_of(session, &planned)};
    if (!diag_status(diags))
        build_prepare(&build, diags);
    Status status = output_diagnostics(options, diags);
    if (status)
        return (int)status;
    if (build.order.is_forced || build.order.is_checked)
        return run_and_judge(session, &build);
    return exec_become(build.order.command);
}
