#include "commands/exec/command.h"

#include "commands/commands.h"
#include "commands/exec/build.h"
#include "commands/exec/project.h"
#include "core/report/output.h"
#include "os/path.h"

static const char *advice_on(const char *program) {
    if (text_ends_nocase(program, ".ps1"))
        return text_format("; write `powershell -File %s`", program);
    if (!path_has_folder(program) && path_is_file(program))
        return text_format("; the current folder is not searched, so write ./%s", program);
    if (strpbrk(program, "= ") && !path_exists(program))
        return "; no shell reads it, so write `env NAME=VALUE COMMAND` or `sh -c 'SCRIPT'`";
    return "";
}

static void say_why_not(Strings command, OsError error) {
    const char *program = command.items[0];
    output_message(
        text_format("error: cannot run %s: %s%s", program, error.text, advice_on(program)));
}

int exec_become(Strings command) {
    OsError error = command_become(command);
    say_why_not(command, error);
    return command_failure_status(error);
}

// Runs the command and waits for it. If it cannot be started, says why.
static CommandEnd exec_run(Strings command) {
    CommandEnd end = command_run(command);
    if (!end.started)
        say_why_not(command, end.error);
    return end;
}

static BuildOrder order_of(const Options *options, const ExecPlan *planned) {
    const Report *report = &planned->report;
    BuildOrder order = {
        .command = planned->command,
        .project = planned->project,
        .request = &report->request,
        .plan = &report->plan,
        .assignments = report->assignments,
        .names_fleet = report->request.origin.stated.count > 0,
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

static int run_and_judge(const Options *options, Build *build, Diagnostics *diags) {
    CommandEnd end = exec_run(build->order.command);
    *diags = diag_like(diags);
    if (end.status) {
        print_lines(build_failed(build, diags).rewritten);
        output_diagnostics(options, diags);
        return process_end_like(end);
    }
    BuildEnd result = build_succeeded(build, diags);
    print_lines(result.rewritten);
    if (!options->quiet)
        print_lines(result.verdict);
    if (!diag_status(diags))
        diag_apply_strict(diags);
    return (int)output_diagnostics(options, diags);
}

int command_exec_build(const Options *options, Diagnostics *diags) {
    if (!options->operands.count)
        options_reject(diags, "exec needs a command", "for example: gpuarch exec -- pip install .");
    CommandLine line = command_line_read(options->operands, command_start_folder());
    ExecPlan planned = exec_plan_make(options, &line, diags);
    if (options->force && !planned.report.request.toolkit.nvcc && can_go_on(diags))
        options_reject(diags,
                       "--force stands in front of an installed nvcc, but --cuda plans without one",
                       "use --nvcc in place of --cuda");
    diag_apply_strict(diags);
    Build build = {.order = order_of(options, &planned)};
    if (!diag_status(diags))
        build_prepare(&build, diags);
    Status status = output_diagnostics(options, diags);
    if (status)
        return (int)status;
    if (build.order.is_forced || build.order.is_checked)
        return run_and_judge(options, &build, diags);
    return exec_become(build.order.command);
}
