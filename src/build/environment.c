#include "build/environment.h"

#include "consumer/lists.h"
#include "os/env.h"

static Variables plan_variables(const Report *report, Diagnostics *diags) {
    Consumer xla = format_find("xla")->consumer;
    const char *for_xla =
        list_xla(plan_for_other_consumer(&report->request, &report->plan, xla, diags));
    Variables variables = format_variables(report);
    VEC_PUSH(variables, (Variable){"CUPY_NVCC_GENERATE_CODE", list_cupy(report->plan.targets)});
    VEC_PUSH(variables, (Variable){"HERMETIC_CUDA_COMPUTE_CAPABILITIES", for_xla});
    VEC_PUSH(variables, (Variable){"TF_CUDA_COMPUTE_CAPABILITIES", for_xla});
    return variables;
}

void environment_export_plan(const Report *report, Diagnostics *diags) {
    Variables variables = plan_variables(report, diags);
    FOR_EACH (variable, variables) {
        const char *inherited = env_get(variable->name);
        if (inherited && !text_equal(inherited, variable->value))
            diag_note(diags, "replaced", "replaced the inherited %s='%s' with '%s'", variable->name,
                      text_excerpt(inherited), variable->value);
        env_set(variable->name, variable->value);
    }
}
