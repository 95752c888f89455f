// The steps of a session that make a plan and verify it.
#include "cli/session.h"

#include "plan/reconcile.h"
#include "probe/system.h"
#include "probe/verify.h"

void session_reconcile(Session *session, const Plan *plan) {
    Fleet local = gpus_fleet(&session->gpus);
    if (!session->uses_local)
        reconcile_plan(plan, session->request.toolkit.version, local, &session->diags);
    if (local.count)
        reconcile_listing(session->stated, local, system_host_name(), &session->diags);
}

// Trouble with this machine's GPUs is no reason to refuse flags for other machines.
static void compare_with_local(Session *session, const Plan *plan) {
    const Request *request = &session->request;
    if (!session->uses_local) {
        Diagnostics own = {0};
        session->gpus =
            gpus_find(&request->toolkit,
                      request->policy.verify == VERIFY_RUN ? LOOK_TO_PLAN : LOOK_TO_COMPARE, &own);
        if (!session->gpus.visible.count && gpus_failure_fix(&session->gpus))
            gpus_report_none(&session->gpus,
                             "this machine's GPUs could not be compared with the fleet", NULL,
                             &own);
        diag_merge(&session->diags, &own, SEVERITY_WARNING);
    }
    session_reconcile(session, plan);
}

static void verify(Session *session, Report *report) {
    const Request *request = &session->request;
    const Options *options = session->options;
    Diagnostics *diags = &session->diags;
    if (!request->toolkit.nvcc) {
        diag_note(diags, "unverified",
                  "the flags are unverified: they come from the built-in table for %s",
                  toolkit_name(&request->toolkit))
            ->fix = "use --nvcc with an installed toolkit to have them compiled";
        return;
    }
    if (request->policy.verify != VERIFY_NONE)
        verify_compile(request, &report->plan, report->torch_targets, diags);
    if (options->kernel && !diag_status(diags))
        verify_user_kernel(request, &report->plan, options->kernel, options->kernel_options, diags);
    if (request->policy.verify == VERIFY_RUN && !diag_status(diags))
        verify_run(request, &report->plan, &session->gpus, diags);
}

Report session_plan(Session *session, const Format *format) {
    Request *request = &session->request;
    bool for_torch = format->consumer.is_torch;
    session_read(session);
    session_find_toolkit(session, for_torch ? ORDER_TORCH : ORDER_CMAKE, TOOLKIT_NEEDED);
    session_complete_fleet(session);
    bool asks_python = format->torch == TORCH_AS_INSTALLED || session->options->python;
    Consumer torch = consumer_torch(asks_python ? session_find_torch(session, for_torch)
                                                : request->policy.torch);
    request->consumer = for_torch ? torch : format->consumer;

    Report report = {*request, .fleet_origin = session->fleet_origin,
                     .with_features = session->options->features, .diags = &session->diags};
    if (!session_is_sound(session))
        return report;
    report.plan = plan_make(request, &session->diags);
    if (format->torch != TORCH_UNUSED && !for_torch && !diag_status(&session->diags))
        report.torch_targets =
            plan_for_other_consumer(request, &report.plan, torch, &session->diags);
    if (session_is_sound(session))
        compare_with_local(session, &report.plan);
    if (!diag_status(&session->diags))
        verify(session, &report);
    return report;
}
