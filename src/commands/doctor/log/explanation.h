// Whether the facts of a log explain its messages, by the one judge, and what to do next.
#pragma once

#include "commands/doctor/log/reading.h"

// Adds a finding for each message, and returns the cause of them all: "architecture", "other" or
// "unknown".
const char *log_explain(const Log *log, Diagnostics *diags);
