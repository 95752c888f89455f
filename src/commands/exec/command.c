#include "commands/exec/command.h"

#include "commands/commands.h"
#include "commands/exec/advice.h"
#include "commands/exec/environment.h"
#include "commands/exec/named_nvcc.h"
#include "commands/exec/project.h"
#include "commands/exec/verdict.h"
#include "core/report/output.h"
#include "core/request/build_environment.h"
#include "os/file.h"

static const char EXPORT_SETTING[] = "CMAKE_EXPORT_COMPILE_COMMANDS";

static const char *hint_for_program(const char *program) {
    if (text_ends_nocase(program, ".ps1"))
        return text_format("; write `powershell -File %s`", program);
    if (!path_has_folder(program) && path_is_file(program))
        return text_format("; the current folder is not searched, so write ./%s", program);
    if (strpbrk(program, "= ") && !path_exists(program))
        return "; no shell reads it, so write `env NAME=VALUE COMMAND` or `sh -c 'SCRIPT'`";
    return "";
}

static void say_why_not_started(const char *program, OsError error) {
    output_message(
        text_format("error: cannot run %s: %s%s", program, error.text, hint_for_program(program)));
}

int exec_become(Strings command) {
    OsError error = command_become(command);
    say_why_not_started(command.items[0], error);
    return command_failure_status(error);
}

// CMake reads the variable only for a new folder. One that was configured without it needs the
// option, unless the user has said otherwise.
static Strings asking_for_compile_commands(Strings command, Steps steps) {
    if (env_get(EXPORT_SETTING))
        return command;
    env_set(EXPORT_SETTING, "ON");
    if (!steps.count || !step_takes_cmake_options(steps.items))
        return command;
    const char *cached = cmake_cache_value(steps.items[0].folder, EXPORT_SETTING);
    if (!text_equal(cached, "") || strstr(strings_join(command, " "), EXPORT_SETTING))
        return command;
    return step_with_option(steps.items, command, text_format("-D%s=ON", EXPORT_SETTING));
}

// Sets up the environment, and returns the command as it is to run.
static Strings prepare_build(ExecRun *build, const ExecPlan *planned, Diagnostics *diags) {
    const Options *options = build->options;
    const Request *request = build->request;
    Strings command = planned->command;
    environment_export(planned->report.assignments, diags);
    Assignment force_cuda = force_cuda_assignment();
    env_set(force_cuda.name, force_cuda.value);
    environment_pass_request_on(request);
    if ((options->nvcc || version_known(request->policy.cuda)) && request->toolkit.nvcc)
        environment_choose_toolkit(&request->toolkit, diags);
    if (options->force) {
        ForceRule rule = options->force == FORCE_NARROW ? FORCE_RULE_NARROW : FORCE_RULE_REPLACE;
        build->force = force_start(&request->toolkit, build->plan, rule, diags);
    }
    if (options->force && !diag_status(diags))
        command = named_nvcc_replace(command, build->line->steps, &build->force.stand_in);
    if (options->no_check)
        return command;
    return asking_for_compile_commands(command, build->line->steps);
}

static void print_closing_lines(const Options *options, Strings lines) {
    if (!options->quiet)
        FOR_EACH (line, lines)
            output_message(*line);
}

static ForceResult finish_forcing(const ExecRun *build, bool failed, Strings files,
                                  Diagnostics *diags) {
    if (!build->options->force)
        return (ForceResult){0};
    ForcedBuild forced = {failed, files, .again = advice_own_line(build->options, NULL)};
    FOR_EACH (step, build->line->steps)
        strings_add_unique(&forced.folders, step->folder);
    ForceResult result = force_finish(&build->force, &forced, diags);
    print_closing_lines(build->options, result.summary);
    return result;
}

static int close_failed_build(const ExecRun *build, CommandEnd end, Diagnostics *diags) {
    finish_forcing(build, true, (Strings){0}, diags);
    bool is_explained = diags->count > 0 || !end.started || end.signal || build->options->no_check;
    if (build->watch.stopped_at.source || build->watch.refusal.refused || !is_explained)
        verdict_on_failure(build, diags);
    Status status = output_diagnostics(build->options, diags);
    return build->watch.stopped_at.source ? (int)status : process_end_like(end);
}

// The plan's findings were printed before the build. Its notes, such as those on assumed drivers,
// may be worded differently the second time.
static void drop_repeated_findings(Diagnostics *diags, const Diagnostics *said) {
    size_t kept = 0;
    FOR_EACH (entry, *diags) {
        bool was_said = false;
        FOR_EACH (earlier, *said)
            if (text_equal(earlier->code, entry->code) && entry->severity <= earlier->severity &&
                (entry->severity == SEVERITY_NOTE || text_equal(earlier->message, entry->message)))
                was_said = true;
        if (!was_said || entry->accepted_for)
            diags->items[kept++] = *entry;
    }
    diags->count = kept;
}

static int close_successful_build(const ExecRun *build, const Diagnostics *said,
                                  Diagnostics *diags) {
    const Options *options = build->options;
    BuildEvidence evidence = options->no_check ? (BuildEvidence){0} : evidence_find(build, diags);
    ForceResult forced = finish_forcing(build, false, evidence.outputs, diags);
    if (!options->no_check)
        print_closing_lines(options, verdict_on_build(build, &evidence, &forced, diags));
    else if (options->force && !forced.was_reached)
        force_report_not_reached(&build->request->toolkit, diags);
    drop_repeated_findings(diags, said);
    diag_apply_accepted(diags);
    if (!diag_status(diags))
        diag_apply_strict(diags);
    return (int)output_diagnostics(options, diags);
}

static int run_and_judge(ExecRun *build, Strings command, Diagnostics *diags) {
    const Options *options = build->options;
    build->watch = (Watch){options, build->request, build->plan, diags->grading};
    build->since = file_clock_mark();
    CommandEnd end = options->no_check ? command_run(command)
                                       : watch_command(&build->watch, command, build->line->steps);
    if (!end.started)
        say_why_not_started(options->operands.items[0], end.error);
    Diagnostics said = *diags;
    *diags = diag_like(&said);
    if (end.status || build->watch.stopped_at.source)
        return close_failed_build(build, end, diags);
    return close_successful_build(build, &said, diags);
}

// An `accept:` entry is not idle yet, since the findings on the build are still to come.
static void apply_strict_to_plan(Diagnostics *diags) {
    diag_apply_accepted(diags);
    Acceptances accepted = diags->grading.accepted;
    diags->grading.accepted = (Acceptances){0};
    diag_apply_strict(diags);
    diags->grading.accepted = accepted;
}

int command_exec_build(const Options *options, Diagnostics *diags) {
    if (!options->operands.count)
        options_reject(diags, "exec needs a command", "for example: gpuarch exec -- pip install .");
    CommandLine line = command_line_read(options->operands, command_start_folder());
    ExecPlan planned = exec_plan_make(options, &line, diags);
    const Report *report = &planned.report;
    if (options->force && !report->request.toolkit.nvcc && can_go_on(diags))
        options_reject(diags,
                       "--force stands in front of an installed nvcc, but --cuda plans without one",
                       "use --nvcc in place of --cuda");
    apply_strict_to_plan(diags);
    ExecRun build = {options,
                     &line,
                     &report->request,
                     &report->plan,
                     planned.cmake_list,
                     planned.single_architecture_project};
    Strings command = planned.command;
    if (!diag_status(diags))
        command = prepare_build(&build, &planned, diags);
    Status status = output_diagnostics(options, diags);
    if (status)
        return (int)status;
    if (options->no_check && !options->force)
        return exec_become(command);
    return run_and_judge(&build, command, diags);
}
