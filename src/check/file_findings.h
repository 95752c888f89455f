// The errors, warnings and notes that the verdicts of files call for, each with its advice.
#pragma once

#include "check/file_check.h"
#include "plan/request.h"

// Also writes the advice into the `fix` of each outcome that needs some.
void file_findings_report(FileChecks checks, const Request *request, Diagnostics *diags);
