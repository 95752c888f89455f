// What the CMake module learns from a run: a script of set() commands, which it evaluates.
#pragma once

#include "core/report/formats.h"

#define CMAKE_VARIABLES_FORMAT "cmake-variables"

// The other spellings of a list that was checked. Each may be NULL.
typedef struct {
    const char *gencode;
    const char *torch;
} CmakeSpellings;

void cmake_variables_write_plan(const Report *report, Buffer *out);
// For every end of `check`, an early one too.
void cmake_variables_write_check(CmakeSpellings spellings, const Request *request,
                                 const Diagnostics *diags, Buffer *out);
