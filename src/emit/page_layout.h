// What paragraphs and tables share: widths, line breaks and colours.
#pragma once

#include "emit/page.h"

enum { PAGE_WIDTH = 100 };

// The columns that UTF-8 text takes, at one for each character.
size_t layout_width(const char *text);
// Breaks the text at spaces. A word that is wider, such as a path, stays whole on a line of its
// own.
Strings layout_wrap(const char *text, size_t width);
// The same, but a word that is wider is cut, so that no line is wider.
Strings layout_wrap_tightly(const char *text, size_t width);
// A verdict or a severity in its colour, if the page has colours. Any other word stays as it is.
const char *layout_coloured(const Page *page, const char *word);
