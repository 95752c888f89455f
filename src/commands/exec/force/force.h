// `exec --force`: the half that runs before and after the build. as_nvcc.c runs inside it.
#pragma once

#include "commands/exec/build.h"
#include "commands/exec/force/folder.h"
#include "read/binary/code_file.h"

// Creates the stand-in and its log, and points the environment and the command at them.
void force_start(ExecRun *build, Diagnostics *diags);
// Reads the log, and reports what --force may have spoiled. `files` are the absolute paths of all
// that the command built, installed or found up to date, with GPU code or not.
void force_finish(ExecRun *build, Strings files, Diagnostics *diags);
// The same for a command that failed.
void force_finish_failed(ExecRun *build, Diagnostics *diags);
// Lowers the outcome to `partial` where the group loads an added target that lacks a kernel's body.
void force_judge_kernels(const Additions *added, const CodeFile *file, Outcome *outcome);
// Mends the RUNPATH of the files that the command wrote, and reports what else names the stand-in.
void shipped_files_unmask(const ExecRun *build, Strings files, Diagnostics *diags);
