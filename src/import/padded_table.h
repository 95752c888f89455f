// A column width cuts values without a mark: gpu:v100:2,gpu:t4:2 becomes a valid gpu:v100:2.
#pragma once

#include "base/text.h"

// Whether the rows are padded into columns and some value fills its column, or runs into the next.
// A `separator` of ' ' means that nothing else parts the columns. Sets *row to one such row.
bool padded_table_is_cut(Strings rows, bool has_heading, char separator, size_t *row);
