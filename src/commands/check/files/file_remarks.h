// What a check must say besides its verdicts: what it assumed, and what it could not judge.
#pragma once

#include "commands/check/files/inspection.h"

void file_remarks_report(const Inspection *inspection, Diagnostics *diags);
// Reports each PyTorch in the paths that is built without CUDA, and says whether there was one.
// It has no GPU code, and so no row that could fail.
bool torch_without_cuda_report(const PackageRecords *records, Strings paths,
                               const Inspection *inspection, Diagnostics *diags);
// Tells of the libraries that some file in use needs, and that were not found.
void missing_libraries_report(MissingLibraries missing, const Inspection *inspection,
                              Diagnostics *diags);
