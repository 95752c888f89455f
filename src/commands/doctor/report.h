// The report of `gpuarch doctor`, as text and as JSON.
#pragma once

#include "commands/doctor/diagnosis.h"
#include "core/report/page.h"

typedef struct {
    const Setup *setup;
    const Diagnosis *diagnosis;
    const char *fleet_origin;
    const Diagnostics *diags;
} DoctorReport;

void doctor_report_page(const DoctorReport *report, Page *page);
void doctor_report_json(const DoctorReport *report, Buffer *out);
