// `gpuarch exec`: plans, sets the environment, runs the command, and closes with its verdict.
#include "commands/commands.h"
#include "commands/exec/force/force.h"
#include "commands/exec/verdict.h"
#include "core/inventory/inventory_write.h"
#include "core/probe/system.h"
#include "core/report/output.h"
#include "core/request/build_environment.h"
#include "os/file.h"

#include <inttypes.h>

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

// A note names each inherited value that is replaced.
static void export_variables(Assignments assignments, Diagnostics *diags) {
    FOR_EACH (variable, assignments) {
        const char *inherited = env_get(variable->name);
        if (inherited && !text_equal(inherited, variable->value))
            diag_add(diags, "replaced", "replaced the inherited %s='%s' with '%s'", variable->name,
                     text_excerpt(inherited), variable->value);
        env_set(variable->name, variable->value);
    }
}

// Lets a gpuarch that the build runs, as the CMake module does, find this fleet and this policy.
// A fleet that is only this machine's GPUs is found again, and so is passed on only for its policy.
static void pass_request_on(const Request *request) {
    Settings settings = policy_settings(&request->policy);
    if (!cache_folder() || (request->origin.source == FLEET_FROM_VISIBLE && !settings.count))
        return;
    Buffer inventory = {0};
    inventory_write(request->unexpanded, &(Aliases){0}, &inventory);
    if (settings.count)
        buffer_add(&inventory, "policy:\n");
    FOR_EACH (setting, settings)
        buffer_printf(&inventory, "  %s: %s\n", setting->key, yaml_block_text(setting->value));
    const char *name =
        text_format("%016" PRIx64 ".yaml", bytes_hash(inventory.data, inventory.size));
    const char *path = path_join(path_join(cache_folder(), "fleets"), name);
    if (folder_create(path_parent(path)) && file_replace(path, &inventory, FILE_DISPOSABLE))
        env_set(EXEC_INVENTORY_VARIABLE, path);
}

// The folder may hold a Python or a C++ compiler too, as conda's does. So it goes no further to
// the front than it must.
static void put_on_path(const char *nvcc) {
    const char *found = path_find_program("nvcc");
    if (found && path_same_file(found, nvcc))
        return;
    Strings inherited = env_list("PATH");
    Strings folders = {0};
    size_t next = 0;
    for (; next < inherited.count; next++) {
        if (path_is_program(path_join(inherited.items[next], program_file_name("nvcc"))))
            break;
        VEC_PUSH(folders, inherited.items[next]);
    }
    VEC_PUSH(folders, path_parent(nvcc));
    for (; next < inherited.count; next++)
        VEC_PUSH(folders, inherited.items[next]);
    env_set("PATH", strings_join(folders, env_list_separator()));
}

// Sets up the environment, and completes the command.
static void prepare_build(ExecRun *build, Diagnostics *diags) {
    const Options *options = build->options;
    const Toolkit *toolkit = &build->request->toolkit;
    export_variables(build->report.assignments, diags);
    Assignment force_cuda = force_cuda_assignment();
    env_set(force_cuda.name, force_cuda.value);
    pass_request_on(build->request);
    if ((options->nvcc || version_known(build->request->policy.cuda)) && toolkit->nvcc) {
        export_variables(variables_of_chosen_toolkit(toolkit), diags);
        put_on_path(path_join(toolkit_folder_for_path(toolkit), program_file_name("nvcc")));
    }
    if (options->force)
        force_start(build, diags);
    if (!options->no_check)
        build->command = asking_for_compile_commands(build->command, build->line->steps);
}

static void print_closing_lines(const Options *options, Strings lines) {
    if (!options->quiet)
        FOR_EACH (line, lines)
            output_message(*line);
}

static int close_failed_build(ExecRun *build, CommandEnd end, Diagnostics *diags) {
    if (build->options->force)
        force_finish_failed(build, diags);
    print_closing_lines(build->options, build->forced.summary);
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

static int close_successful_build(ExecRun *build, const Diagnostics *said, Diagnostics *diags) {
    const Options *options = build->options;
    BuildEvidence evidence = options->no_check ? (BuildEvidence){0} : evidence_find(build, diags);
    if (options->force)
        force_finish(build, evidence.outputs, diags);
    print_closing_lines(options, build->forced.summary);
    if (!options->no_check)
        print_closing_lines(options, verdict_on_build(build, &evidence, diags));
    drop_repeated_findings(diags, said);
    diag_apply_accepted(diags);
    if (!diag_status(diags))
        diag_apply_strict(diags);
    return (int)output_diagnostics(options, diags);
}

static int run_and_judge(ExecRun *build, Diagnostics *diags) {
    const Options *options = build->options;
    build->watch = (Watch){options, build->request, build->plan, diags->grading};
    build->since = file_clock_mark();
    CommandEnd end = options->no_check
                         ? command_run(build->command)
                         : watch_command(&build->watch, build->command, build->line->steps);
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
        options_reject(diags, "exec needs a command", "for example: gpuarch exec -- make");
    CommandLine line = command_line_read(options->operands, command_start_folder());
    ExecRun build = {options, &line};
    exec_plan(&build, diags);
    if (options->force && !build.request->toolkit.nvcc && can_go_on(diags))
        options_reject(diags,
                       "--force stands in front of an installed nvcc, but --cuda plans without one",
                       "use --nvcc in place of --cuda");
    apply_strict_to_plan(diags);
    if (!diag_status(diags))
        prepare_build(&build, diags);
    Status status = output_diagnostics(options, diags);
    if (status)
        return (int)status;
    if (options->no_check && !options->force)
        return exec_become(build.command);
    return run_and_judge(&build, diags);
}
