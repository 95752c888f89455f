// The parts of a page in GitHub's Markdown. No text that is passed in can become markup.
#pragma once

#include "core/report/page.h"

void markdown_paragraph(Buffer *out, const char *text);
void markdown_table(Buffer *out, Table table);
// An item of a list, with the details and the fix as items below it.
void markdown_finding(Buffer *out, const Diagnostic *entry);
// Lines that are shown as they are. None of them may hold a line break.
void markdown_block(Buffer *out, Strings lines);
