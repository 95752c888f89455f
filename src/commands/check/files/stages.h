// The stages that follow inspection_make(), in the order in which check_paths() runs them.
#pragma once

#include "commands/check/files/inspection.h"

// Marks the files that each group passes over: the other builds of a package in
// data/alternatives.tsv, and own bare code whose kernels another file holds in a better form. A
// note names the choice where it spares a failure.
void alternatives_choose(InspectedFiles files, const Request *request, Diagnostics *diags);

// Sets the advice of each file that leaves some group without a cubin.
void file_advice_give(Inspection *inspection, const Request *request);
// The names of the packages that lie in this site-packages.
Strings package_names_under(PackageList packages, Location root);
// Adds the advice to the fix of an outcome that leaves its group without a cubin.
Outcome outcome_with_advice(Outcome outcome, const char *advice);

// Reports the groups that files do not serve, folded so that people can read the findings.
void file_findings_report(const Inspection *inspection, Diagnostics *diags);

// Reports the kernels that are empty, only trap or are absent in the code that a group loads.
// Names the first few in own code, or else all of them in every file.
void kernel_findings_report(InspectedFiles files, bool lists_every_kernel, Diagnostics *diags);

// Reports what was assumed, and what could not be judged.
void file_remarks_report(const Inspection *inspection, Diagnostics *diags);
// Reports each PyTorch in the paths that is built without CUDA, and says whether there was one.
// It has no GPU code, and so no row that could fail.
bool torch_without_cuda_report(const PackageRecords *records, Strings paths,
                               const Inspection *inspection, Diagnostics *diags);
// Tells of the libraries that some file in use needs, and that were not found.
void missing_libraries_report(MissingLibraries missing, const Inspection *inspection,
                              Diagnostics *diags);
