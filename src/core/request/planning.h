// From the command line's options to a verified plan, with the variables that a format sets.
#pragma once

#include "core/report/formats.h"
#include "core/request/resolve.h"

// The report has a plan only if can_go_on(diags) afterwards.
Report report_make(const Options *options, const BuildHints *build, const Format *format,
                   Diagnostics *diags);
// A project's variable where the report's plan is not for that project. Its list may be empty.
Assignment report_assign_on_the_side(const Report *report, const ListVariable *variable);
