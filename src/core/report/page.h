// Text for people: at most 100 columns wide, and with no control character from the input.
#pragma once

#include "base/diag.h"

typedef struct {
    Buffer text;
    bool colour;
    bool hides_notes;
} Page;

typedef VEC(Strings) Table; // the first row is the heading

// Wraps the text after the label, and indents its further lines to match.
void page_paragraph(Page *page, const char *label, const char *text);
void page_blank_line(Page *page);
// Aligns the columns, and wraps the widest ones until the table fits. A NULL cell shows as "-".
void page_table(Page *page, Table table);
// Both put the most severe first. The first is for a report, and wraps the messages. The second is
// for standard error, where each stays on one line, for grep and for editors.
void page_diagnostics(Page *page, const Diagnostics *diags);
void page_log(Page *page, const Diagnostics *diags, Severity least);

void table_add_row(Table *table, const char *const *cells, size_t count);
#define TABLE_ROW(table, ...)                                                                      \
    table_add_row(table, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))

const char *size_text(uint64_t bytes);

// What paragraphs and tables share: widths, line breaks and colours.

enum { PAGE_WIDTH = 100 };

// The columns that UTF-8 text takes, at one for each character.
size_t layout_width(const char *text);
// Breaks the text at spaces. A word that is wider, such as a path, stays whole on a line of its
// own.
Strings layout_wrap(const char *text, size_t width);
// A verdict or a severity in its colour, if the page has colours. Any other word stays as it is.
const char *layout_coloured(const Page *page, const char *word);
