// `gpuarch doctor`: what this machine has, and what conflicts.
#include "commands/doctor/log/command.h"
#include "commands/commands.h"
#include "commands/doctor/diagnosis.h"
#include "commands/doctor/setup.h"
#include "core/report/output.h"
#include "core/request/resolve.h"

int command_doctor(const Options *options, Diagnostics *diags) {
    if (options->operands.count)
        return doctor_explain_log(options, diags);
    bool as_json = output_wants_json(options, diags);
    TorchInstall torch = {0};
    Request request = request_resolve(options, &(RequestHints){.fleet = NEED_NO_FLEET}, diags);
    if (can_go_on(diags))
        torch = torch_install_find(options->python, diags);
    if (!can_go_on(diags))
        return (int)output_diagnostics(options, diags);

    Setup setup = setup_find(options->nvcc, &request, &torch);
    Diagnosis diagnosis = doctor_diagnose(&(DoctorCase){&setup, &request}, diags);
    if (request.fleet.count)
        request_reconcile(&request, &diagnosis.plan, request.origin.local, diags);
    diag_apply_strict(diags);

    DoctorReport report = {&setup, &diagnosis, request.origin.text, diags};
    Page page = output_page(options);
    if (as_json)
        doctor_report_json(&report, &page.text);
    else
        doctor_report_page(&report, &page);
    return (int)output_report(options, &page.text, diags);
}
