// Text for people, or the same in Markdown. No control character of the input gets into it.
#pragma once

#include "base/diag.h"

typedef struct {
    Buffer text;
    bool colour;
    bool hides_notes;
    bool is_markdown;
} Page;

typedef VEC(Strings) Table; // the first row is the heading

// Wraps the text after the label at 100 columns, and indents its further lines to match.
void page_paragraph(Page *page, const char *label, const char *text);
void page_blank_line(Page *page);
// Lines to paste, which are never wrapped.
void page_block(Page *page, Strings lines);
// Aligns the columns, and wraps the widest ones until the table fits. A NULL cell shows as "-".
void page_table(Page *page, Table table);
// A table of short cells, whose first column has labels that are never cut. One that is wider than
// $COLUMNS, or else the terminal or the page, goes on in further tables.
void page_matrix(Page *page, Table table);
// Both put the most severe first. The first is for a report, and wraps the messages. The second is
// for standard error, where each stays on one line, for grep and for editors.
void page_diagnostics(Page *page, const Diagnostics *diags);
void page_log(Page *page, const Diagnostics *diags, Severity least);
// The `accept:` entries for the findings that make the run fail, if there are any.
void page_entries_to_accept(Page *page, const Diagnostics *diags);

void table_add_row(Table *table, const char *const *cells, size_t count);
#define TABLE_ROW(table, ...)                                                                      \
    table_add_row(table, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))

// The message, after its place if it has one.
const char *placed_message(const Diagnostic *entry);
const char *size_text(uint64_t bytes);
