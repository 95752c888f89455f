// The report of `gpuarch slim`, as text and as JSON.
#pragma once

#include "commands/slim/task.h"
#include "core/model/fleet.h"
#include "core/model/policy.h"
#include "core/report/page.h"

typedef struct {
    SlimResults results;
    Fleet fleet;
    const char *fleet_origin;
    const Policy *policy;
    bool is_dry_run;
    const Diagnostics *diags;
} SlimReport;

void slim_report_page(const SlimReport *report, Page *page);
void slim_report_json(const SlimReport *report, Buffer *out);
