// Turns findings into the scan's results and diagnostics.
#pragma once

#include "read/scan/scan_state.h"

// A finding is reported once, however often it is met. The path must last as long as the scan.
void report_finding(Scan *scan, Finding *finding, const char *path, const ScanOrigin *origin);
// Grows with each file with GPU code that is met, and with each warning and error.
size_t report_count(const Scan *scan);
void report_no_code(Scan *scan, const char *path);
// Lets a finding, and all those in it, be reported again.
void report_forget(Finding *finding);
void report_fault(Scan *scan, const Fault *fault, const char *path, const ScanOrigin *origin);
