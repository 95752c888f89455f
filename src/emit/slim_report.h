// The report of `gpuarch slim`, as text and as JSON.
#pragma once

#include "emit/page.h"
#include "model/fleet.h"
#include "model/policy.h"
#include "model/slim_result.h"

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
