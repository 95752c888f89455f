#include "commands/exec/build.h"

#include "commands/exec/environment.h"
#include "commands/exec/force/runpath.h"
#include "commands/exec/named_nvcc.h"
#include "commands/exec/verdict.h"

void build_prepare(Build *build, Diagnostics *diags) {
    BuildOrder *order = &build->order;
    const Toolkit *toolkit = &order->request->toolkit;
    environment_export(order->assignments, diags);
    if (order->names_fleet)
        environment_pass_fleet_on(order->request->fleet);
    if (order->chooses_toolkit && toolkit->nvcc)
        environment_choose_toolkit(toolkit, diags);
    if (order->is_forced)
        build->force = force_start(toolkit, order->plan, order->rule, diags);
    if (order->is_forced && !diag_status(diags))
        order->command = named_nvcc_replace(order->command, &build->force.shim);
    if (!order->is_checked || diag_status(diags))
        return;
    build->run = built_prepare(order->command, order->named);
    order->command = build->run.command;
    if (order->is_forced)
        build->run.stand_in = &build->force.shim;
}

static BuildVerdict judge(const Build *build, const CallSummary *calls, Diagnostics *diags) {
    const BuildOrder *order = &build->order;
    Built built = built_find(&build->run, order->request, diags);
    BuildIntent intent = {.request = order->request, .plan = order->plan};
    intent.project = order->project;
    if (order->is_forced) {
        intent.forced = &build->force.shim.plan;
        intent.stand_in_was_reached = calls->was_reached;
        runpath_unmask(&built, &build->force.shim, diags);
    }
    return verdict_on_build(&built, &intent, diags);
}

BuildEnd build_succeeded(Build *build, Diagnostics *diags) {
    CallSummary calls = {0};
    if (build->order.is_forced)
        calls = call_log_finish(build->force.log);
    BuildVerdict verdict = {0};
    if (build->order.is_checked)
        verdict = judge(build, &calls, diags);
    // A build that is up to date, or cached, runs no nvcc and is none the worse for it.
    if (build->order.is_forced && !calls.was_reached && !verdict.follows_plan)
        force_report_not_reached(&build->order.request->toolkit, diags);
    return (BuildEnd){calls.lines, verdict.lines};
}

BuildEnd build_failed(Build *build, Diagnostics *diags) {
    built_abandon(&build->run);
    if (!build->order.is_forced)
        return (BuildEnd){0};
    CallSummary calls = call_log_finish(build->force.log);
    force_explain_failure(&calls, diags);
    return (BuildEnd){.rewritten = calls.lines};
}
