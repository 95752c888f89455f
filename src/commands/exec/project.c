// Which project the command of `gpuarch exec` builds, and how that project gets its list.
#include "commands/exec/advice.h"
#include "commands/exec/named_nvcc.h"
#include "core/consumer/entry_list.h"
#include "core/consumer/projects.h"
#include "core/consumer/typed_list.h"
#include "core/request/consumer_choice.h"
#include "os/env.h"
#include "os/file.h"
#include "read/compiles/build_names.h"

typedef struct {
    const Project *project; // NULL where none is recognised.
    const char *evidence;   // The file that gave it away, or "the command".
} FoundProject;

// A place may be the sources' folder, a script in it, or a folder that CMake has configured.
static const char *source_folder(const char *place) {
    if (path_is_file(place) && text_ends(place, ".py"))
        return path_parent(place);
    if (!path_is_folder(place))
        return NULL;
    return text_or(cmake_cache_value(place, "CMAKE_HOME_DIRECTORY"), place);
}

static FoundProject recognise_folder(const char *folder) {
    Projects projects = projects_all();
    FOR_EACH (project, projects) {
        FOR_EACH (marker, project->markers) {
            if (marker->place != MARKER_IN_FILE)
                continue;
            const char *path = path_join(folder, marker->file);
            if (path_is_file(path) && marker_is_in(marker, text_or(file_text(path), "")))
                return (FoundProject){project, path_as_shown(path)};
        }
    }
    return (FoundProject){0};
}

static bool is_in_command(const Marker *marker, const Step *step) {
    if (marker->place == MARKER_IN_PIP_COMMAND)
        return step_names_package(step, marker->words);
    return marker->place == MARKER_IN_CMAKE_COMMAND && step->tool == TOOL_CMAKE_CONFIGURE &&
           marker_is_in(marker, strings_join(step->words, " "));
}

static FoundProject recognise_words(const Step *step) {
    Projects projects = projects_all();
    FOR_EACH (project, projects)
        FOR_EACH (marker, project->markers)
            if (is_in_command(marker, step))
                return (FoundProject){project, "the command"};
    return (FoundProject){0};
}

// The paths that may lead to the project's sources, the likeliest first.
static Strings source_places(const Step *step) {
    Strings places = {0};
    if (step->tool == TOOL_CMAKE_CONFIGURE) {
        VEC_PUSH(places, step->source);
        return places;
    }
    // pip writes the extras of a project after its path, as in .[cuda].
    if (!step_is_make_or_ninja(step) && step->tool != TOOL_CMAKE_BUILD)
        FOR_EACH (word, step->words)
            if (**word && **word != '-')
                VEC_PUSH(places, path_from(step->folder, text_until(*word, "[")));
    // pip builds the current folder only when it is named.
    if (step->tool != TOOL_PIP)
        VEC_PUSH(places, step->folder);
    return places;
}

static FoundProject project_recognise(Steps steps) {
    FOR_EACH (step, steps) {
        FoundProject found = recognise_words(step);
        Strings places = source_places(step);
        FOR_EACH (place, places)
            if (!found.project && source_folder(*place))
                found = recognise_folder(source_folder(*place));
        if (found.project)
            return found;
    }
    return (FoundProject){0};
}

// The project that is to be given its variable.
typedef struct {
    const ListVariable *variable; // NULL where there is none.
    const char *reason;           // Why it is taken to be the project.
    bool has_own_list;            // The command sets the project's variable itself.
    const char *single_architecture_project;
} ProjectChoice;

// Only a command that is no script takes an option, and such a command has just one step.
static bool can_be_given(const ListVariable *variable, Steps steps) {
    if (variable->form == FORM_CACHE || variable->form == FORM_SWITCH)
        return steps.count && step_takes_cmake_options(&steps.items[0]);
    return variable->form == FORM_ENVIRONMENT;
}

// False where every step builds, tests or installs what was configured before.
static bool may_configure(Steps steps) {
    FOR_EACH (step, steps)
        if (step->tool == TOOL_CMAKE_CONFIGURE || step_is_python(step) || !step->has_known_program)
            return true;
    return false;
}

// A project may take its list through several variables.
static bool command_sets(const ListVariable *chosen, Steps steps) {
    ListVariables variables = list_variables_all();
    FOR_EACH (variable, variables)
        FOR_EACH (step, steps)
            FOR_EACH (word, step->words)
                if (variable->consumer == chosen->consumer && pasted_values(variable, *word).count)
                    return true;
    return false;
}

static bool only_builds_cmake_folders(Steps steps) {
    FOR_EACH (step, steps)
        if (!path_exists(path_join(step->folder, "CMakeCache.txt")))
            return false;
    return !may_configure(steps);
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

static void note_fixed_list(const Options *options, const FoundProject *found, Diagnostics *diags) {
    const Project *project = found->project;
    if (!options->force) {
        Diagnostic *note =
            diag_add(diags, "project-fixed",
                     "recognised %s by %s; it has a fixed list, which no variable changes",
                     project->consumer.name, found->evidence);
        note->fix = advice_own_line(options, "--force");
    }
    advise_on_project(project->consumer.id, diags);
}

static ProjectChoice choose_recognised(const Options *options, Steps steps, Diagnostics *diags) {
    FoundProject found = project_recognise(steps);
    if (!found.project)
        return (ProjectChoice){0};
    const Consumer *consumer = &found.project->consumer;
    const ListVariable *variable = variable_of_project(consumer);
    if (!variable) {
        if (may_configure(steps))
            note_fixed_list(options, &found, diags);
        return (ProjectChoice){0};
    }
    bool is_given = can_be_given(variable, steps) || is_always_exported(consumer);
    if (is_given && only_builds_cmake_folders(steps))
        return (ProjectChoice){0};
    if (is_given)
        return (ProjectChoice){variable, text_format("recognised by %s", found.evidence)};
    if (may_configure(steps)) {
        Diagnostic *note =
            diag_add(diags, "project-unset/recognised",
                     "recognised %s by %s, but cannot add its option to this command",
                     consumer->name, found.evidence);
        note->detail = how_to_give(variable);
    } else if (can_serve_any_fleet(consumer)) {
        return (ProjectChoice){variable, NULL};
    } else if (consumer->takes_one) {
        return (ProjectChoice){.single_architecture_project = consumer->name};
    }
    return (ProjectChoice){0};
}

// A step after the configure step takes no option, but is still judged by the project's plan.
static ProjectChoice choose_named(const Options *options, Steps steps, Format *format,
                                  Diagnostics *diags) {
    const Consumer *consumer = consumer_named(options->project, diags);
    if (!consumer)
        return (ProjectChoice){0};
    const ListVariable *variable = variable_of_project(consumer);
    if (!variable) {
        format->reader = consumer;
        return (ProjectChoice){0};
    }
    bool is_given = can_be_given(variable, steps) || is_always_exported(consumer) ||
                    command_sets(variable, steps);
    if (!is_given && may_configure(steps)) {
        Diagnostic *warning = diag_add(
            diags, "project-unset", "cannot add the option of %s to this command", consumer->name);
        warning->detail = how_to_give(variable);
    }
    return (ProjectChoice){variable, "named by --for"};
}

// A second switch beside the one in the cache would break the folder for good.
static bool folder_has_switch_on(const ListVariable *variable, Steps steps) {
    if (variable->form != FORM_SWITCH || !steps.count || !step_takes_cmake_options(steps.items) ||
        strings_contain(steps.items[0].words, "--fresh"))
        return false;
    const char *cache = file_text(path_join(steps.items[0].folder, "CMakeCache.txt"));
    Strings lines = text_words(text_or(cache, ""), "\r\n");
    Toolkit any = toolkit_any();
    FOR_EACH (line, lines) {
        const char *entry = text_after(*line, variable->name);
        if (entry && text_ends(entry, "=ON") &&
            consumer_read(variable->consumer, text_until(entry, ":"), &any).targets.count)
            return true;
    }
    return false;
}

static ProjectChoice choose_project(const Options *options, Steps steps, Format *format,
                                    Diagnostics *diags) {
    ProjectChoice choice;
    if (options->project)
        choice = choose_named(options, steps, format, diags);
    else
        choice = choose_recognised(options, steps, diags);
    if (choice.variable && folder_has_switch_on(choice.variable, steps)) {
        const char *name = choice.variable->consumer->name;
        diag_add(diags, "project-unset/recognised",
                 "the folder has an architecture for %s already, which is kept", name);
        return (ProjectChoice){.has_own_list = true, .single_architecture_project = name};
    }
    if (!choice.variable || !command_sets(choice.variable, steps))
        return choice;
    diag_add(diags, "project-unset/recognised",
             "the command gives %s a list of its own, which is kept",
             choice.variable->consumer->name);
    return (ProjectChoice){.has_own_list = true};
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

static void give_variable(ExecRun *build, ProjectChoice choice, Diagnostics *diags) {
    Steps steps = build->line->steps;
    const ListVariable *variable = choice.variable;
    Assignment assignment = build->report.project_assignment;
    if (!assignment.name)
        assignment = report_assign_on_the_side(&build->report, variable);
    if (!*assignment.value || !can_be_given(variable, steps))
        return;
    const char *deed = "added";
    if (variable->form == FORM_ENVIRONMENT) {
        const char *inherited = env_get(variable->name);
        if (variable->is_additive && inherited && !strstr(inherited, assignment.value))
            assignment.value = text_format("%s %s", inherited, assignment.value);
        else if (variable->is_additive && inherited)
            assignment.value = inherited;
        export_assignment(&build->report, assignment);
        deed = "set";
    } else {
        build->command =
            step_with_option(steps.items, build->command, assignment_text(&assignment));
    }
    diag_add(diags, "project", "%s %s for %s (%s)", deed, assignment_text(&assignment),
             variable->consumer->name, choice.reason);
    advise_on_project(assignment.consumer_id, diags);
}

// The command may run the python or pip of another environment than the active one.
static const char *python_of_command(const CommandLine *line) {
    FOR_EACH (step, line->steps) {
        FOR_EACH (word, step->words) {
            const char *program = path_from(step->folder, *word);
            if (!path_has_folder(*word) || !path_is_program(program))
                continue;
            if (program_name_is(program_name_of(program), "python"))
                return program;
            if (program_name_is(program_name_of(program), "pip"))
                return path_parent(path_parent(program));
        }
    }
    return NULL;
}

static BuildHints hints_of_command(const CommandLine *line) {
    BuildHints hints = {
        .runs_here = true,
        .is_without_python = line->steps.count > 0,
        .compiler = named_nvcc_find(line->steps),
        .clang_root = named_nvcc_clang_root(line->steps),
        .python = python_of_command(line),
    };
    FOR_EACH (step, line->steps) {
        if (step->tool == TOOL_CMAKE_CONFIGURE)
            hints.configures_cmake = true;
        if (!step->has_known_program || step_is_python(step))
            hints.is_without_python = false;
    }
    return hints;
}

// CMake reads CUDAARCHS only when it first meets CUDA, and some projects set a default before that.
static bool wants_cmake_list(const Step *step) {
    if (!step_takes_cmake_options(step) || step->preset.sets_architectures)
        return false;
    FOR_EACH (word, step->words)
        if (strstr(*word, "CMAKE_CUDA_ARCHITECTURES") || text_starts(*word, "CUDAARCHS=") ||
            text_starts(*word, "-C"))
            return false;
    return strings_contain(step->words, "--fresh") ||
           !path_exists(path_join(step->folder, "CMakeCache.txt"));
}

// Returns the outcomes of the groups that can share one build of the project.
static Outcomes report_lone_targets(const Consumer *project, const Plan *plan, Diagnostics *diags) {
    Outcomes others = {0};
    Strings apart = {0};
    bool serves_others = false;
    FOR_EACH (outcome, plan->outcomes) {
        if (outcome_runs(outcome) &&
            targets_contain(project->lone_targets, outcome->judgement.code.target)) {
            VEC_PUSH(apart, group_describe(outcome->group));
        } else {
            VEC_PUSH(others, *outcome);
            serves_others = serves_others || outcome_runs(outcome);
        }
    }
    if (!apart.count || !serves_others)
        return plan->outcomes;
    diag_add(diags, "project-conflict",
             "%s does not compile for %s beside other targets, so build it apart for %s",
             project->name, targets_text(project->lone_targets),
             strings_sentence(apart, "and", apart.count));
    return others;
}

// The first error gets the line that builds for the groups that the project can serve.
static void offer_to_build_for_some(const Options *options, const Request *request,
                                    Outcomes outcomes, Diagnostics *diags) {
    Verdict worst = request->consumer.takes_one ? VERDICT_COMPATIBLE : VERDICT_JIT;
    const char *line = advice_line_selecting(options, request, outcomes, worst);
    FOR_EACH (entry, *diags) {
        if (!line || entry->severity != SEVERITY_ERROR)
            continue;
        if (entry->fix)
            entry->detail =
                entry->detail ? text_format("%s\n%s", entry->detail, entry->fix) : entry->fix;
        entry->fix = line;
        return;
    }
}

// A project that takes one architecture leaves the other GPUs to PTX, where --force gives cubins.
static void offer_force_against_jit(const Options *options, const Consumer *project,
                                    Diagnostics *diags) {
    Diagnostic *last = NULL;
    FOR_EACH (entry, *diags)
        if (text_equal(entry->code, "jit"))
            last = entry;
    if (last && !last->fix && project->takes_one && !project->needs_own_cubin)
        last->fix = advice_own_line(options, "--force");
}

void exec_plan(ExecRun *build, Diagnostics *diags) {
    const Options *options = build->options;
    build->command = options->operands;
    Format format = FORMAT_EXEC;
    Steps steps = build->line->steps;
    BuildHints hints = hints_of_command(build->line);
    if (hints.configures_cmake)
        format.reader = &CONSUMER_CMAKE;
    ProjectChoice choice = choose_project(options, steps, &format, diags);
    // --force replaces the project's flags, and so is not bound by the limits of its list.
    if (!options->force)
        format.project = choice.variable;
    build->report = report_make(options, &hints, &format, diags);
    build->request = &build->report.request;
    build->plan = &build->report.plan;
    build->single_architecture_project = choice.single_architecture_project;
    if (format.project) {
        Outcomes together = report_lone_targets(format.project->consumer, build->plan, diags);
        if (diag_status(diags) == STATUS_UNSERVED)
            offer_to_build_for_some(options, build->request, together, diags);
    }
    if (diag_status(diags))
        return;
    if (format.project)
        offer_force_against_jit(options, format.project->consumer, diags);
    FOR_EACH (assignment, build->report.assignments)
        if (text_equal(assignment->name, "CUDAARCHS"))
            build->cmake_list = assignment->value;
    if (choice.variable)
        give_variable(build, choice, diags);
    else if (!choice.has_own_list && steps.count && wants_cmake_list(steps.items))
        build->command =
            step_with_option(steps.items, build->command,
                             text_format("-DCMAKE_CUDA_ARCHITECTURES=%s", build->cmake_list));
}
