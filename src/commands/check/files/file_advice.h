// What to do about a file that lacks code: flags for own code, a build to install for the rest.
#pragma once

#include "commands/check/files/inspection.h"

// Sets the advice of each file that leaves some group without a cubin.
void file_advice_give(Inspection *inspection, const Request *request);
// The names of the packages that lie in this site-packages.
Strings package_names_under(PackageList packages, Location root);
// Adds the advice to the fix of an outcome that leaves its group without a cubin.
Outcome outcome_with_advice(Outcome outcome, const char *advice);
