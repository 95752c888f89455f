// The findings for groups that files do not serve, folded so that people can read them.
#pragma once

#include "commands/check/files/inspection.h"

void file_findings_report(const Inspection *inspection, Diagnostics *diags);
