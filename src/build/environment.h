// The variables through which a build gets the plan.
#pragma once

#include "emit/formats.h"

// Sets them in this process's environment. A note names each inherited value that is replaced.
void environment_export_plan(const Report *report, Diagnostics *diags);
