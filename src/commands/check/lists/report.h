// The reports of `gpuarch check` on a typed list and on a compilation database.
#pragma once

#include "commands/check/lists/compile_check.h"
#include "commands/check/lists/list_check.h"
#include "core/report/page.h"

void list_report_page(const ListCheck *check, const Toolkit *toolkit, const Diagnostics *diags,
                      Page *page);
void list_report_json(const ListCheck *check, const Request *request, const Diagnostics *diags,
                      Buffer *out);
// The list as nvcc's flags. A keyword of nvcc's stays a keyword, since `native` names no targets.
const char *list_as_flags(const ArchList *list);

void compile_report_page(const CompileCheck *check, const Diagnostics *diags, Page *page);
void compile_report_json(const CompileCheck *check, const Diagnostics *diags, Buffer *out);
