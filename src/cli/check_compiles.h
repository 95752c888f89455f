// `gpuarch check compile_commands.json`: judges the compiles before they run.
#pragma once

#include "cli/output.h"
#include "cli/session.h"

// Whether the paths to check are compilation databases: files whose names all end in .json.
bool check_compiles_wanted(const Options *options);
void check_compiles(Session *session, bool as_json, Page *page);
