// The plan of `gpuarch exec`: which project its command builds, and how that gets its list.
#include "cli/session_plan.h"
#include "consumer/entry_list.h"
#include "os/env.h"
#include "probe/project_find.h"

// The project that is to be given its variable.
typedef struct {
    const ListVariable *variable; // NULL where there is none.
    const char *reason;           // Why it is taken to be the project.
} Choice;

static bool can_be_given(const ListVariable *variable, const BuildCommand *command) {
    if (variable->form == FORM_CACHE || variable->form == FORM_SWITCH)
        return command->kind == BUILD_CMAKE_CONFIGURE;
    return variable->form == FORM_ENVIRONMENT;
}

static bool is_always_exported(const Consumer *consumer) {
    ListVariables exported = list_variables_for(FORMAT_EXEC.variables);
    FOR_EACH (variable, exported)
        if (variable->consumer == consumer)
            return true;
    return false;
}

// A folder may have been configured with any list, so a project's limits must not stop its build.
// Without such limits, the project's plan is the better one to compare the result with.
static bool can_serve_any_fleet(const Consumer *consumer) {
    return !consumer->takes_one && !*consumer->notation->entries;
}

static const char *how_to_give(const ListVariable *variable) {
    const char *id = variable->consumer->id;
    if (variable->form == FORM_CACHE || variable->form == FORM_SWITCH)
        return text_format("run cmake itself under exec, or pass it $(gpuarch --for %s)", id);
    return text_format("put the output of `gpuarch --for %s` where the command takes it", id);
}

static void note_fixed_list(Session *session, const FoundProject *found) {
    const Project *project = found->project;
    if (!session->options->force) {
        Diagnostic *note =
            diag_note(&session->diags, "project-fixed",
                      "recognised %s by %s; it has a fixed list, which no variable changes",
                      project->consumer.name, found->evidence);
        note->fix = "add --force to build for the fleet alone";
    }
    if (project->advice)
        diag_note(&session->diags, "project-advice", "%s: %s", project->consumer.name,
                  project->advice);
}

static Choice choose_recognised(Session *session, const BuildCommand *command) {
    FoundProject found = project_recognise(command);
    if (!found.project)
        return (Choice){0};
    const Consumer *consumer = &found.project->consumer;
    const ListVariable *variable = session_project_variable(consumer);
    if (!variable) {
        if (command->kind != BUILD_CONFIGURED)
            note_fixed_list(session, &found);
        return (Choice){0};
    }
    if (can_be_given(variable, command) || is_always_exported(consumer))
        return (Choice){variable, text_format("recognised by %s", found.evidence)};
    if (command->kind == BUILD_CONFIGURED && can_serve_any_fleet(consumer))
        return (Choice){variable, NULL};
    if (command->kind != BUILD_CONFIGURED) {
        Diagnostic *note =
            diag_note(&session->diags, "project-unset",
                      "recognised %s by %s, but cannot add its option to this command",
                      consumer->name, found.evidence);
        note->fix = how_to_give(variable);
    }
    return (Choice){0};
}

// A step after the configure step takes no option, but is still judged by the project's plan.
static Choice choose_named(Session *session, const BuildCommand *command, Format *format) {
    const Consumer *consumer = session_named_consumer(session);
    if (!consumer)
        return (Choice){0};
    const ListVariable *variable = session_project_variable(consumer);
    if (!variable) {
        format->reader = consumer;
        return (Choice){0};
    }
    bool is_given = can_be_given(variable, command) || is_always_exported(consumer) ||
                    build_command_sets(command, variable);
    if (!is_given && command->kind != BUILD_CONFIGURED) {
        Diagnostic *warning =
            diag_warning(&session->diags, "project-unset",
                         "cannot add the option of %s to this command", consumer->name);
        warning->fix = how_to_give(variable);
    }
    return (Choice){variable, "named by --for"};
}

static Choice choose_project(Session *session, const BuildCommand *command, Format *format) {
    Choice choice;
    if (session->options->project)
        choice = choose_named(session, command, format);
    else
        choice = choose_recognised(session, command);
    if (!choice.variable || !build_command_sets(command, choice.variable))
        return choice;
    diag_note(&session->diags, "project-unset",
              "the command gives %s a list of its own, which is kept",
              choice.variable->consumer->name);
    return (Choice){0};
}

static void export_assignment(Report *report, Assignment assignment) {
    FOR_EACH (exported, report->assignments) {
        if (text_equal(exported->name, assignment.name)) {
            *exported = assignment;
            return;
        }
    }
    VEC_PUSH(report->assignments, assignment);
}

static void give_variable(Session *session, Choice choice, const BuildCommand *command,
                          ExecPlan *plan) {
    const ListVariable *variable = choice.variable;
    Assignment assignment = plan->report.project_assignment;
    if (!assignment.name)
        assignment = session_assign_on_the_side(&plan->report, variable);
    plan->project = variable->consumer->id;
    if (!*assignment.value || !can_be_given(variable, command))
        return;
    const char *deed = "added";
    if (variable->form == FORM_ENVIRONMENT) {
        const char *inherited = env_get(variable->name);
        if (variable->is_additive && inherited && !strstr(inherited, assignment.value))
            assignment.value = text_format("%s %s", inherited, assignment.value);
        else if (variable->is_additive && inherited)
            assignment.value = inherited;
        export_assignment(&plan->report, assignment);
        deed = "set";
    } else {
        plan->command = build_command_with_option(command, assignment_text(&assignment));
    }
    diag_note(&session->diags, "project", "%s %s for %s (%s)", deed, assignment_text(&assignment),
              variable->consumer->name, choice.reason);
    session_advise_on_project(session, &assignment);
}

ExecPlan session_plan_exec(Session *session) {
    const Options *options = session->options;
    ExecPlan plan = {.command = options->operands};
    Format format = FORMAT_EXEC;
    BuildCommand command = {0};
    Choice choice = {0};
    if (options->operands.count) {
        command = build_command_read(options->operands);
        if (command.kind == BUILD_CMAKE_CONFIGURE)
            format.reader = &CONSUMER_CMAKE;
        choice = choose_project(session, &command, &format);
    }
    // --force replaces the project's flags, and so is not bound by the limits of its list.
    if (!options->force)
        format.project = choice.variable;
    plan.report = session_plan(session, &format);
    if (choice.variable && !diag_status(&session->diags))
        give_variable(session, choice, &command, &plan);
    return plan;
}
