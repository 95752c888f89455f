#include "core/request/planning.h"

#include "base/map.h"
#include "core/consumer/projects.h"
#include "core/plan/selection.h"
#include "core/probe/toolkit/verify.h"
#include "core/request/consumer_choice.h"

// Trouble with this machine's GPUs is no reason to refuse flags for other machines.
static LocalGpus find_gpus_to_compare(const Request *request, Diagnostics *diags) {
    if (request->origin.local)
        return *request->origin.local;
    Diagnostics own = diag_like(diags);
    LookPurpose purpose = request->policy.verify == VERIFY_RUN ? LOOK_TO_PLAN : LOOK_TO_COMPARE;
    LocalGpus gpus = gpus_find(&request->toolkit, purpose, &own);
    if (!gpus.visible.count && gpus_failure_fix(&gpus))
        gpus_report_none(&gpus, "this machine's GPUs could not be compared with the fleet", NULL,
                         &own);
    diag_merge_about(diags, &own, "local-gpus");
    return gpus;
}

// `also` holds the targets that are planned for other consumers on the side.
static void verify_plan(const Options *options, Report *report, Targets also, const LocalGpus *gpus,
                        Diagnostics *diags) {
    const Request *request = &report->request;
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
        verify_run(request, &report->plan, gpus, diags);
}

// A project that is not being built is no reason for a warning. Its variable gets what serves the
// most groups, and the verdict on the build tells the rest.
static Targets best_effort(const Request *request, const Consumer *project) {
    Request own = *request;
    own.consumer = *project;
    own.policy.ptx = PTX_HIGHEST;
    own.policy.ptx_targets = (Targets){0};
    Diagnostics ignored = {0};
    return selection_make(&own, &ignored);
}

// What the variables on the side are planned from: nvcc's plan, even when the report is a
// project's.
typedef struct {
    const Options *options;
    const BuildHints *build;
    const Format *format;
    Request request;
    Plan plan;
    Targets all; // The targets of the general consumers, which are verified with the plan.
} SidePlanning;

// The consumer of a variable that the format sets on the side, at the release that applies.
static Consumer side_consumer(const SidePlanning *side, const Consumer *consumer,
                              Diagnostics *diags) {
    if (!consumer->package)
        return *consumer;
    Version release = policy_release(&side->request.policy, consumer->package);
    if (side->format->releases == RELEASE_AS_INSTALLED || side->options->python)
        release =
            torch_release_for(side->options, side->build, &side->request, TORCH_ON_THE_SIDE, diags);
    return consumer_at_release(consumer, release);
}

static const char *side_list(SidePlanning *side, const Consumer *kind, Diagnostics *diags) {
    if (project_find(kind->id))
        return consumer_write(kind, best_effort(&side->request, kind));
    Consumer consumer = side_consumer(side, kind, diags);
    Targets targets = side->plan.targets;
    if (consumer_has_limits(&consumer))
        targets = plan_for_other_consumer(&side->request, &side->plan, consumer, diags);
    targets_add_all(&side->all, targets);
    return consumer_write(&consumer, targets);
}

// Fills in the report's assignments, and returns the targets that are to be verified with them.
// Each consumer is planned for once, so that its warnings are given once.
static Targets assign_variables(const Options *options, const BuildHints *build,
                                const Format *format, Report *report, Diagnostics *diags) {
    const Consumer *reader = &report->request.consumer;
    SidePlanning side = {options, build, format, report->request, report->plan};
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
            map_set(&lists, id, text_copy(side_list(&side, variable->consumer, diags)));
        const char *list = map_get(&lists, id);
        if (*list)
            VEC_PUSH(report->assignments, assignment_make(variable, list));
    }
    return side.all;
}

Assignment report_assign_on_the_side(const Report *report, const ListVariable *variable) {
    Targets targets = best_effort(&report->request, variable->consumer);
    return assignment_make(variable, consumer_write(variable->consumer, targets));
}

static void assign_project_variable(const Format *format, Report *report) {
    const char *list = consumer_write(format->project->consumer, report->plan.listed);
    report->project_assignment = assignment_make(format->project, list);
    if (!format->variables)
        VEC_PUSH(report->assignments, report->project_assignment);
}

Report report_make(const Options *options, const BuildHints *build, const Format *format,
                   Diagnostics *diags) {
    RequestHints hints = {.reader = format->reader, .needs_toolkit = true, .build = *build};
    if (format->project)
        hints.reader = format->project->consumer;
    Report report = {.speller = format->reader, .with_features = options->features, .diags = diags};
    report.request = request_resolve(options, &hints, diags);
    if (!can_go_on(diags))
        return report;
    report.plan = plan_make(&report.request, diags);
    if (format->project)
        assign_project_variable(format, &report);
    Targets side_targets = {0};
    if (format->variables && !diag_status(diags))
        side_targets = assign_variables(options, build, format, &report, diags);
    if (!can_go_on(diags))
        return report;
    LocalGpus gpus = find_gpus_to_compare(&report.request, diags);
    request_reconcile(&report.request, &report.plan, &gpus, diags);
    if (!diag_status(diags))
        verify_plan(options, &report, side_targets, &gpus, diags);
    return report;
}
