// The report of `gpuarch check --archs`, as text and as JSON.
#pragma once

#include "check/list_check.h"
#include "emit/page.h"

void list_report_page(const ListCheck *check, const Toolkit *toolkit, const Diagnostics *diags,
                      Page *page);
void list_report_json(const ListCheck *check, const Request *request, const Diagnostics *diags,
                      Buffer *out);
