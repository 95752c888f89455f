// What `exec` says when its command has ended. The verdict on files and compiles is that of
// `check`.
#pragma once

#include "commands/exec/evidence/evidence.h"

// For a command that succeeded. Returns the lines that say what was judged, and each group's
// verdict. `forced` is zeroed without --force.
Strings verdict_on_build(const ExecRun *build, const BuildEvidence *evidence,
                         const ForceResult *forced, Diagnostics *diags);
// For a command that failed, or that --fail-fast stopped: one finding.
void verdict_on_failure(const ExecRun *build, Diagnostics *diags);
