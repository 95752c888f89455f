// A plan as JSON.
#pragma once

#include "emit/formats.h"
#include "emit/json.h"

void plan_json_write(const Report *report, Buffer *out);
// The same with the further spellings that the CMake module needs.
void plan_json_write_for_cmake(const Report *report, Buffer *out);

// Pieces that the other reports share.
void plan_json_toolkit(Json *json, const Toolkit *toolkit);
// The keys of one group, without its braces.
void plan_json_outcome(Json *json, const Outcome *outcome);
void plan_json_groups(Json *json, Outcomes outcomes);
