// Finds the installed PyTorch without importing it, which takes seconds.
#pragma once

#include "base/diag.h"
#include "core/model/version.h"

typedef struct {
    const char *folder; // of the package; NULL when none was found
    const char *full_version;
    Version release;
    Version cuda;        // the one it was built with; unknown for a CPU or ROCm build
    Strings search_path; // the interpreter's sys.path
} TorchInstall;

// `python` is an interpreter or an environment's folder; NULL means the active environment.
TorchInstall torch_install_find(const char *python, Diagnostics *diags);
// PyTorch refuses to build an extension with a CUDA major version other than its own.
void torch_install_compare(const TorchInstall *torch, Version toolkit, Diagnostics *diags);
