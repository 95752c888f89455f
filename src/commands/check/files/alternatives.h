// Several builds of the same GPU code, of which a program loads one.
#pragma once

#include "commands/check/files/inspection.h"

// Marks the files that each group passes over: the other builds of a package in
// data/alternatives.tsv, and own bare code whose kernels another file holds in a better form. A
// note names the choice where it spares a failure.
void alternatives_choose(InspectedFiles files, const Request *request, Diagnostics *diags);
