// The part of `gpuarch check` that reads built files.
#pragma once

#include "commands/check/files/inspection.h"
#include "core/request/session.h"

// Scans the operands and judges them for the session's fleet. All findings go to the session.
Inspection check_paths(Session *session);
// The same, and prints the report in the format that was asked for.
Status check_files(Session *session);
