// Why a request leaves a group without code, and which toolkits would do better.
#pragma once

#include "core/plan/request.h"

typedef struct {
    const char *why;
    const char *fix; // NULL where nothing helps this group alone.
} Advice;

Advice advice_for_no_code(const Request *request, const Group *group);
// Whether the group has no cubin because of a limit in a project's row, which no toolkit lifts.
bool advice_blames_project(const Request *request, const Group *group);
// What to do where the toolkit builds for the group but its clang does not; otherwise NULL.
const char *advice_limit_of_clang(const Request *request, const Group *group);
// What would give the group a cubin of exactly its capability; NULL when the policy is the cause.
const char *advice_for_own_cubin(const Request *request, const Group *group);
// The toolkits that give the whole fleet cubins, or else how the fleet splits.
const char *advice_for_fleet(const Request *request);
