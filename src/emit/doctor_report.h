// The report of `gpuarch doctor`, as text and as JSON.
#pragma once

#include "check/doctor.h"
#include "emit/page.h"

typedef struct {
    const Setup *setup;
    const Diagnosis *diagnosis;
    const char *fleet_origin;
    const Diagnostics *diags;
} DoctorReport;

void doctor_report_page(const DoctorReport *report, Page *page);
void doctor_report_json(const DoctorReport *report, Buffer *out);
