#include "build/environment.h"

#include "os/env.h"

void environment_export_plan(const Report *report, Diagnostics *diags) {
    FOR_EACH (variable, report->assignments) {
        const char *inherited = env_get(variable->name);
        if (inherited && !text_equal(inherited, variable->value))
            diag_note(diags, "replaced", "replaced the inherited %s='%s' with '%s'", variable->name,
                      text_excerpt(inherited), variable->value);
        env_set(variable->name, variable->value);
    }
}
