// A plan as JSON, and as a page.
#pragma once

#include "core/report/formats.h"
#include "core/report/json.h"
#include "core/report/page.h"

void plan_json_write(const Report *report, Buffer *out);
// The same with the further spellings that a CMake script needs.
void plan_json_write_for_cmake(const Report *report, Buffer *out);

// Pieces that the other reports share.
void plan_json_toolkit(Json *json, const Toolkit *toolkit);
// The keys of one group, without its braces.
void plan_json_outcome(Json *json, const Outcome *outcome);
void plan_json_groups(Json *json, Outcomes outcomes);

// The page of `gpuarch explain`.
void plan_page_write(const Report *report, Page *page);

// Pieces that the other pages share.
void plan_page_toolkit(Page *page, const Toolkit *toolkit);
void plan_page_groups(Page *page, Outcomes outcomes);
