// Which CUDA compiler a build will run.
#pragma once

#include "base/text.h"
#include "core/consumer/consumer.h"

// Recognises the stand-in toolkit that `exec --force` makes, so that a search can look past it.

// The file that marks a stand-in's folder. Its first field is the real nvcc.
const char *stand_in_plan_file(const char *folder);
// The fields of that file. There are none where the folder is no stand-in.
Strings stand_in_fields(const char *folder);

typedef struct {
    const char *path;       // NULL when there is none
    const char *origin;     // "PATH", "CUDA_HOME", ...
    bool is_missing;        // a variable names it, but it is not there
    bool is_unseen;         // it is installed, but the build will not find it by itself
    const char *clang_root; // the toolkit that a command gives to clang; optional
} NvccLocation;

typedef VEC(NvccLocation) NvccLocations;

NvccLocation nvcc_find(NvccSearch search);
// The nvcc of the toolkit in `root`, which is optional, or else of the one that CMake gives to
// clang.
NvccLocation nvcc_find_for_clang(const char *root);
// Takes a program, a toolkit's folder, or its bin.
NvccLocation nvcc_find_named(const char *name, const char *origin);
// Takes the value of a variable such as CUDACXX, which may hold a launcher and options too.
NvccLocation nvcc_find_in_command(const char *command, const char *origin);
// Every one on the machine, each once. `named` is optional, and `site_packages` are searched for
// NVIDIA's wheels.
NvccLocations nvcc_find_all(const char *named, Strings site_packages);
// The places of a search, for a message.
const char *nvcc_search_text(NvccSearch search);
