// What the CMake module learns from a run: a script of set() commands, which it evaluates.
#pragma once

#include "core/report/formats.h"

#define CMAKE_VARIABLES_FORMAT "cmake-variables"

// The other spellings of a list that was checked. Each may be NULL.
typedef struct {
    const char *gencode;
    const char *torch;
} CmakeSpellings;

// Older releases of CMake refuse a suffix while they enable CUDA, and take it afterwards.
const char *cmake_list_without_suffixes(Targets targets);
// The report's list for find_package(Torch), or NULL.
const char *cmake_list_for_torch(const Report *report);

void cmake_variables_write_plan(const Report *report, Buffer *out);
// For every end of `check`, an early one too.
void cmake_variables_write_check(CmakeSpellings spellings, const Request *request,
                                 const Diagnostics *diags, Buffer *out);
