#pragma once

#include "emit/formats.h"
#include "emit/page.h"

// The page of `gpuarch explain`.
void plan_page_write(const Report *report, Page *page);

// Pieces that the other pages share.
void plan_page_toolkit(Page *page, const Toolkit *toolkit);
void plan_page_groups(Page *page, Outcomes outcomes);
// How many groups fit side by side in a matrix.
enum { MATRIX_COLUMNS = 6 };
