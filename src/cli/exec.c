#include "build/force.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "consumer/lists.h"
#include "os/file.h"

static Variables variables_for(Session *session, const Report *report) {
    Targets xla = plan_for_other_consumer(&report->request, &report->plan,
                                          format_find("xla")->consumer, &session->diags);
    Variables variables = format_variables(report);
    VEC_PUSH(variables, (Variable){"CUPY_NVCC_GENERATE_CODE", list_cupy(report->plan.targets)});
    VEC_PUSH(variables, (Variable){"HERMETIC_CUDA_COMPUTE_CAPABILITIES", list_xla(xla)});
    VEC_PUSH(variables, (Variable){"TF_CUDA_COMPUTE_CAPABILITIES", list_xla(xla)});
    return variables;
}

static void export_variables(Variables variables, Diagnostics *diags) {
    FOR_EACH (variable, variables) {
        const char *inherited = env_get(variable->name);
        if (inherited && !text_equal(inherited, variable->value))
            diag_note(diags, "replaced", "replaced the inherited %s='%s' with '%s'", variable->name,
                      text_excerpt(inherited), variable->value);
        setenv(variable->name, variable->value, 1);
    }
}

int command_exec_build(Session *session) {
    const Options *options = session->options;
    if (!options->operands.count)
        options_reject(&session->diags, "exec needs a command",
                       "for example: gpuarch exec -- pip install .");
    Report report = session_plan(session, format_find("env"));
    if (options->force && !report.request.toolkit.nvcc && session_is_sound(session))
        options_reject(&session->diags,
                       "--force stands in front of an installed nvcc, but --cuda plans without one",
                       "use --nvcc in place of --cuda");
    Shim shim = {0};
    if (!diag_status(&session->diags))
        export_variables(variables_for(session, &report), &session->diags);
    if (!diag_status(&session->diags) && options->force)
        force_prepare(&report, &shim, &session->diags);
    session_apply_strict(session);
    Status status = output_diagnostics(options, &session->diags);
    if (status)
        return (int)status;
    if (options->force)
        return force_run(options, &report, &shim);
    output_restore_signals();
    return output_become(options->operands);
}
