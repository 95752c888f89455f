// Finds the GPU code of a command that has succeeded. There are three kinds of evidence:
//   1. What the command built or installed.
//   2. What its build tools name as their up-to-date outputs.
//   3. Any other GPU code in its folders. That may be someone else's, and never supports a pass.
#pragma once

#include "commands/exec/build.h"
#include "commands/exec/evidence/build_tools.h"
#include "read/binary/code_file.h"
#include "read/compiles/compile_command.h"

typedef enum {
    FILE_IS_NEW,
    FILE_IS_PLACED, // moved, unpacked or copied in with its old date
    FILE_IS_INSTALLED,
    FILE_IS_UP_TO_DATE,
    FILE_IS_OTHER,
} Provenance;

typedef struct {
    const char *path; // absolute; it may be a wheel, or the folder of a package
    Provenance provenance;
    CodeFiles code;    // none for a file that is damaged
    bool is_published; // it was installed from a published wheel
    bool is_linked;    // an object whose code is in another of these files, and is judged there
    bool may_decide; // of the third kind: its failure is the command's, for lack of anything better
} BuildFile;

typedef VEC(BuildFile) BuildFiles;

typedef struct {
    BuildFiles files;    // of the first two kinds
    BuildFiles others;   // of the third
    Strings outputs;     // every file of the first two kinds, with GPU code or without
    Compiles configured; // in the folders that were configured and not built
    Strings configured_folders;
    WatchedCompiles gone;    // seen, but neither their output nor their targets were found
    Strings hollow_packages; // they have CUDA sources and native code, but no GPU code
    Strings left_out;        // packages and libraries that came ready-made
    ToolOutputs tools;
    Steps installers;
    bool may_build; // some step is more than chmod, `make clean` and their like
} BuildEvidence;

BuildEvidence evidence_find(const ExecRun *build, Diagnostics *diags);
