// Packages that hold several builds of their GPU code and load one: data/alternatives.tsv.
#pragma once

#include "check/inspection.h"

// Marks the files that each group passes over. A note names the choice where it spares a failure.
void alternatives_choose(InspectedFiles files, const Request *request, Diagnostics *diags);
