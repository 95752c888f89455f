// The kernels of one container: a row for each name, and a column for each of its codes.
#pragma once

#include "base/map.h"
#include "base/text.h"
#include "binary/blob.h"
#include "binary/kernel_body.h"
#include "model/capability.h"

typedef struct {
    const char *name;      // as the compiler mangled it
    unsigned char *bodies; // a Body for each column
} KernelRow;

typedef struct {
    size_t columns;
    VEC(KernelRow) rows;
    Map bodies_by_name;
} KernelTable;

// The name is copied.
void kernel_table_set(KernelTable *table, const char *name, size_t column, Body body);

// Each fills one column from code that is in memory. False when the code is damaged.
bool kernel_table_add_cubin(KernelTable *table, size_t column, Blob cubin, Capability cc);
bool kernel_table_add_ptx(KernelTable *table, size_t column, Blob ptx);

// Whether a cubin starts as NVIDIA's tools lay one out, with the names of its sections.
bool cubin_starts_with_names(const unsigned char *start, size_t size);
// The names of a cubin's kernels and functions, from its first bytes alone; they point into those.
// False when the bytes are too few, or do not start that way.
bool cubin_function_names(const unsigned char *start, size_t size, Strings *names);
