// Reads the command line.
#pragma once

#include "core/request/options.h"

// Reads the words after the program's name. It stops at the first mistake, which it reports.
Options options_parse(Strings words, Diagnostics *diags);
