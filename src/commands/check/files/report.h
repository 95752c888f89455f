// The report of `gpuarch check` on files, as text and as JSON.
#pragma once

#include "commands/check/files/inspection.h"
#include "core/report/page.h"

typedef struct {
    const Inspection *inspection;
    Strings operands;
    const Diagnostics *diags;
} FilesReport;

// Takes the next piece of a report, which is gone after the call. False ends the report.
typedef bool (*PieceWriter)(void *context, const Buffer *piece);

void files_report_page(const FilesReport *report, Page *page);
// It comes in pieces, since it grows with the files times the groups. False when a write fails.
bool files_report_json(const FilesReport *report, PieceWriter write, void *context);
