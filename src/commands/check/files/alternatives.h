// Packages that hold several builds of their GPU code and load one: data/alternatives.tsv.
#pragma once

#include "commands/check/files/inspection.h"

// Marks the files that each group passes over. A note names the choice where it spares a failure.
void alternatives_choose(InspectedFiles files, const Request *request, Diagnostics *diags);
// Where the rest of a package serves a group, its files of only `a` or `f` code, and those that
// the table calls dispensable, are taken to be loaded only where they fit. That is a warning.
void alternatives_skip_specialised(const Subject *subject, Fleet fleet, Diagnostics *diags);
