// What conflicts between this machine's toolkits, driver, packages and variables, and the fleet.
#pragma once

#include "commands/check/check_files.h"
#include "commands/doctor/setup.h"
#include "core/plan/plan.h"
#include "core/report/page.h"

// The Python environment as `check` judges it, with this machine's compilers in place of
// assumptions; and the extensions that PyTorch has built and cached.

typedef struct {
    Strings folders; // those that were checked; none without a Python or a fleet
    Inspection inspection;
    Targets torch_targets;
    Outcomes torch_kernels; // none where its libraries were not found
} EnvironmentCheck;

EnvironmentCheck environment_check(const Setup *setup, const Request *request, Diagnostics *diags);
void extension_cache_check(const Setup *setup, const Request *request, Diagnostics *diags);

typedef struct {
    const Setup *setup;
    const Request *request;
} DoctorCase;

typedef struct {
    const char *name;
    const char *value;
    Outcomes outcomes; // none when it names no architecture, or there is no fleet
} ListFinding;

typedef VEC(ListFinding) ListFindings;

typedef struct {
    Plan plan; // for the fleet, with the chosen toolkit
    EnvironmentCheck environment;
    ListFindings lists;
    Strings unchecked; // what could not be looked at, each as a clause
} Diagnosis;

// A conflict is an error in `diags`.
Diagnosis doctor_diagnose(const DoctorCase *given, Diagnostics *diags);
// The report's last sentence, once all of the diagnostics are in.
const char *doctor_conclusion(const Diagnosis *diagnosis, const Diagnostics *diags);

// The report of `gpuarch doctor`, as text and as JSON.

typedef struct {
    const Setup *setup;
    const Diagnosis *diagnosis;
    const char *fleet_origin;
    const Diagnostics *diags;
} DoctorReport;

void doctor_report_page(const DoctorReport *report, Page *page);
void doctor_report_json(const DoctorReport *report, Buffer *out);
