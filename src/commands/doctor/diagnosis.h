// What conflicts between this machine's toolkits, driver, packages and variables, and the fleet.
#pragma once

#include "commands/doctor/environment.h"
#include "core/plan/plan.h"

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
