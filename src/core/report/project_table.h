// What `--for list` shows: each project, its variable, and the limits of its list.
#pragma once

#include "core/report/page.h"

void project_table_page(Page *page);
void project_table_json(Buffer *out);
