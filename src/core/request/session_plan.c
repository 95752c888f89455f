// The steps of a session that make a plan and verify it.
#include "core/request/session_plan.h"

#include "base/map.h"
#include "core/consumer/projects.h"
#include "core/plan/plan.h"
#include "core/plan/selection.h"
#include "core/probe/toolkit/verify.h"
#include "os/machine.h"

void session_reconcile(Session *session, const Plan *plan) {
    Fleet local = gpus_fleet(&session->gpus);
    if (!session->uses_local)
        reconcile_plan(&session->request, plan, local, &session->diags);
    if (local.count)
        reconcile_listing(session->stated, local, machine_host_name(), &session->diags);
}

// Trouble with this machine's GPUs is no reason to refuse flags for other machines.
static void compare_with_local(Session *session, const Plan *plan) {
    const Request *request = &session->request;
    if (!session->uses_local) {
        Diagnostics own = {0};
        if (request->policy.verify == VERIFY_RUN)
            session->gpus = gpus_find(&request->toolkit, LOOK_TO_PLAN, &own);
        else
            session->gpus = gpus_find(&request->toolkit, LOOK_TO_COMPARE, &own);
        if (!session->gpus.visible.count && gpus_failure_fix(&session->gpus))
            gpus_report_none(&session->gpus,
                             "this machine's GPUs could not be compared with the fleet", NULL,
                             &own);
        diag_merge_about(&session->diags, &own, "local-gpus");
    }
    session_reconcile(session, plan);
}

// `also` holds the targets that are planned for other consumers on the side.
static void verify(Session *session, Report *report, Targets also) {
    const Request *request = &session->request;
    const Options *options = session->options;
    Diagnostics *diags = &session->diags;
    if (!request->toolkit.nvcc) {
        diag_add(diags, "unverified/expected",
                 "the flags are unverified: they come from the built-in table for %s",
                 toolkit_name(&request->toolkit))
            ->fix = "use --nvcc with an installed toolkit to have them compiled";
        return;
    }
    if (request->policy.verify != VERIFY_NONE)
        verify_compile(request, &report->plan, also, diags);
    if (options->kernel && !diag_status(diags))
        verify_user_kernel(request, &report->plan, options->kernel, options->kernel_options, diags);
    if (request->policy.verify == VERIFY_RUN && !diag_status(diags))
        verify_run(request, &report->plan, &session->gpus, diags);
}

Consumer session_reader_as_installed(Session *session, const Consumer *reader) {
    if (!reader->package)
        return *reader;
    return consumer_at_release(reader, session_find_torch(session, TORCH_READS_THE_LIST));
}

// The consumer of a variable that the format sets on the side, at the release that applies.
static Consumer side_consumer(Session *session, const Format *format, const Consumer *consumer) {
    if (!consumer->package)
        return *consumer;
    if (format->releases == RELEASE_AS_INSTALLED || session->options->python)
        return consumer_at_release(consumer, session_find_torch(session, TORCH_ON_THE_SIDE));
    return consumer_at_release(consumer,
                               policy_release(&session->request.policy, consumer->package));
}

// A project that is not being built is no reason for a warning. Its variable gets what serves the
// most groups, and the verdict on the build tells the rest.
static Targets best_effort(const Request *request, const Consumer *project) {
    Request own = *request;
    own.consumer = *project;
    own.policy.ptx = PTX_HIGHEST;
    Diagnostics ignored = {0};
    return selection_make(&own, &ignored);
}

// What the variables on the side are planned from: nvcc's plan, even when the report is a
// project's.
typedef struct {
    Request request;
    Plan plan;
    Targets all; // The targets of the general consumers, which are verified with the plan.
} SidePlanning;

static const char *side_list(Session *session, const Format *format, const Consumer *kind,
                             SidePlanning *side) {
    if (project_find(kind->id))
        return consumer_write(kind, best_effort(&side->request, kind));
    Consumer consumer = side_consumer(session, format, kind);
    Targets targets = side->plan.targets;
    if (consumer_has_limits(&consumer))
        targets = plan_for_other_consumer(&side->request, &side->plan, consumer, &session->diags);
    targets_add_all(&side->all, targets);
    return consumer_write(&consumer, targets);
}

// Fills in the report's assignments, and returns the targets that are to be verified with them.
// Each consumer is planned for once, so that its warnings are given once.
static Targets assign_variables(Session *session, const Format *format, Report *report) {
    const Consumer *reader = &report->request.consumer;
    SidePlanning side = {.request = report->request, .plan = report->plan};
    if (consumer_has_limits(reader)) {
        Diagnostics ignored = {0};
        side.request.consumer = CONSUMER_NVCC;
        side.plan = plan_make(&side.request, &ignored);
    }
    Map lists = {0};
    map_set(&lists, reader->id, text_copy(consumer_write(reader, report->plan.listed)));
    ListVariables variables = list_variables_for(format->variables);
    FOR_EACH (variable, variables) {
        const char *id = variable->consumer->id;
        if (!map_get(&lists, id))
            map_set(&lists, id, text_copy(side_list(session, format, variable->consumer, &side)));
        const char *list = map_get(&lists, id);
        if (*list)
            VEC_PUSH(report->assignments, assignment_make(variable, list));
    }
    return side.all;
}

Assignment session_assign_on_the_side(const Report *report, const ListVariable *variable) {
    Targets targets = best_effort(&report->request, variable->consumer);
    return assignment_make(variable, consumer_write(variable->consumer, targets));
}

static void assign_project_variable(const Format *format, Report *report) {
    const char *list = consumer_write(format->project->consumer, report->plan.listed);
    report->project_assignment = assignment_make(format->project, list);
    if (!format->variables)
        VEC_PUSH(report->assignments, report->project_assignment);
}

// A group of --gpu has the name that was typed there.
static Strings inventory_group_names(const Session *session) {
    Strings typed = options_split_at_commas(session->options->gpus);
    Strings names = {0};
    FOR_EACH (group, session->stated)
        if (!strings_contain(typed, group->name))
            VEC_PUSH(names, group->name);
    return names;
}

Report session_plan(Session *session, const Format *format) {
    Request *request = &session->request;
    const Consumer *reader = format->reader;
    if (format->project)
        reader = format->project->consumer;
    session_read(session);
    session_find_toolkit(session, reader->nvcc, TOOLKIT_NEEDED);
    session_complete_fleet(session);
    request->consumer = session_reader_as_installed(session, reader);
    request->selectable = inventory_group_names(session);

    Report report = {
        .request = *request,
        .speller = format->reader,
        .fleet_origin = session->fleet_origin,
        .with_features = session->options->features,
        .diags = &session->diags,
    };
    if (!session_is_sound(session))
        return report;
    report.plan = plan_make(request, &session->diags);
    if (format->project)
        assign_project_variable(format, &report);
    Targets side_targets = {0};
    if (format->variables && !diag_status(&session->diags))
        side_targets = assign_variables(session, format, &report);
    if (session_is_sound(session))
        compare_with_local(session, &report.plan);
    if (!diag_status(&session->diags))
        verify(session, &report, side_targets);
    return report;
}
