// What conflicts between this machine's toolkits, driver, PyTorch and variables, and the fleet.
#pragma once

#include "commands/doctor/setup.h"
#include "core/plan/plan.h"

typedef struct {
    const Setup *setup;
    const Request *request;
    bool fleet_is_local; // the visible GPUs are in the fleet
} Patient;

typedef struct {
    const char *name;
    const char *value;
    Outcomes outcomes; // none when it names no architecture, or there is no fleet
} ListFinding;

typedef VEC(ListFinding) ListFindings;

typedef struct {
    Plan plan; // for the fleet, with the chosen toolkit
    Targets torch_targets;
    Outcomes torch_kernels;
    ListFindings lists;
} Diagnosis;

// A conflict is an error in `diags`.
Diagnosis doctor_diagnose(const Patient *patient, Diagnostics *diags);
// The report's last sentence, once all of the diagnostics are in.
const char *doctor_conclusion(const Diagnosis *diagnosis, const Diagnostics *diags);
