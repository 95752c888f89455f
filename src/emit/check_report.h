// The reports of `gpuarch check`, as text and as JSON.
#pragma once

#include "emit/page.h"
#include "plan/file_check.h"
#include "plan/list_check.h"

typedef struct {
    FileChecks checks;
    Fleet fleet;
    size_t files_read;
    const Diagnostics *diags;
} FilesReport;

void files_report_page(const FilesReport *report, Page *page);
void files_report_json(const FilesReport *report, Buffer *out);

void list_report_page(const ListCheck *check, const Toolkit *toolkit, const Diagnostics *diags,
                      Page *page);
void list_report_json(const ListCheck *check, const Toolkit *toolkit, const Diagnostics *diags,
                      Buffer *out);
// The corrected list in the spelling of the one that was checked, or NULL.
const char *list_report_corrected(const ListCheck *check);
