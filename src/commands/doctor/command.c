// `gpuarch doctor`: what this machine has, and what conflicts.
#include "cli/commands.h"
#include "commands/doctor/report.h"
#include "commands/doctor/setup.h"
#include "core/report/output.h"

// Unlike other commands, this one goes on without any GPU, and reports a broken driver itself.
static void complete_fleet(Session *session) {
    Diagnostics found = {0};
    session->gpus = gpus_find(&session->request.toolkit, LOOK_TO_PLAN, &found);
    diag_merge_about(&session->diags, &found, "local-gpus");
    if (session->options->local || !session->stated.count)
        session_add_local(session);
}

int command_doctor(Session *session) {
    const Options *options = session->options;
    bool as_json = output_wants_json(options, &session->diags);
    TorchInstall torch = {0};
    session_read(session);
    session_find_toolkit(session, SEARCH_AS_CMAKE, TOOLKIT_OPTIONAL);
    if (session_is_sound(session))
        torch = torch_install_find(options->python, &session->diags);
    if (!session_is_sound(session))
        return (int)output_diagnostics(options, &session->diags);
    complete_fleet(session);

    SetupClues clues = {
        .named_nvcc = options->nvcc,
        .toolkit = &session->request.toolkit,
        .fleet = session->request.fleet,
        .gpus = &session->gpus,
        .torch = &torch,
    };
    Setup setup = setup_find(&clues);
    Patient patient = {&setup, &session->request, session->uses_local};
    Diagnosis diagnosis = doctor_diagnose(&patient, &session->diags);
    if (session->request.fleet.count)
        session_reconcile(session, &diagnosis.plan);
    diag_apply_strict(&session->diags);

    DoctorReport report = {&setup, &diagnosis, session->fleet_origin, &session->diags};
    Page page = output_page(options);
    if (as_json)
        doctor_report_json(&report, &page.text);
    else
        doctor_report_page(&report, &page);
    return (int)output_report(options, &page.text, &session->diags);
}
