// The reports of `gpuarch check`, as text and as JSON.
#pragma once

#include "check/file_check.h"
#include "emit/page.h"

typedef struct {
    FileChecks checks;
    Fleet fleet;
    size_t files_read;
    const Diagnostics *diags;
} FilesReport;

void files_report_page(const FilesReport *report, Page *page);
void files_report_json(const FilesReport *report, Buffer *out);
