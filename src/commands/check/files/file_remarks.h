// What a check must say besides its verdicts: what it assumed, and what it could not judge.
#pragma once

#include "commands/check/files/inspection.h"

void file_remarks_report(const Inspection *inspection, Diagnostics *diags);
// A PyTorch without CUDA has no GPU code, and so no row that could fail. It is a warning beside
// other GPU code, and else an error.
bool has_torch_without_cuda(const Evidence *evidence);
void torch_without_cuda_report(const Evidence *evidence, const Inspection *inspection,
                               Diagnostics *diags);
// Tells of the libraries that some file in use needs, and that were not found.
void missing_libraries_report(MissingLibraries missing, const Inspection *inspection,
                              Diagnostics *diags);
