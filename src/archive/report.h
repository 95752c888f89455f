// Turns findings into the scan's results and diagnostics.
#pragma once

#include "archive/finding.h"
#include "archive/scan.h"

// The path must last as long as the scan.
void report_finding(Scan *scan, const Finding *finding, const char *path);
void report_fault(Scan *scan, const Fault *fault, const char *path);
