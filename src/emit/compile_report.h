// The report of `gpuarch check compile_commands.json`.
#pragma once

#include "check/compile_check.h"
#include "emit/page.h"

void compile_report_page(const CompileCheck *check, const Diagnostics *diags, Page *page);
void compile_report_json(const CompileCheck *check, const Diagnostics *diags, Buffer *out);
