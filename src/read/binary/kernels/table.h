// The kernels of one container: a row for each name, and a column for each of its codes.
#pragma once

#include "base/map.h"
#include "base/text.h"
#include "core/model/capability.h"
#include "read/binary/blob.h"
#include "read/binary/kernels/body.h"

typedef struct {
    const char *name;      // as the compiler mangled it
    unsigned char *bodies; // a KernelBody for each column
} KernelRow;

typedef struct {
    size_t columns;
    VEC(KernelRow) rows;
    Map bodies_by_name;
} KernelTable;

// The name is copied.
void kernel_table_set(KernelTable *table, const char *name, size_t column, KernelBody body);

// Each fills one column from code that is in memory. False when the code is damaged.
bool kernel_table_add_cubin(KernelTable *table, size_t column, Blob cubin, Capability cc);
bool kernel_table_add_ptx(KernelTable *table, size_t column, Blob ptx);
