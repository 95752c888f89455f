// The rows of data/gpus.tsv, and the ways to look them up.
#pragma once

#include "model/catalogue.h"
#include "model/gpu_name.h"

typedef struct {
    Model model;
    const char *compact; // the name as gpu_name_compact() spells it
    const char *pci_ids;
} CatalogueRow;

typedef VEC(CatalogueRow) CatalogueRows;

// A row with its name taken apart. That is done only for the rows that a lookup considers, which
// keeps a run short.
typedef struct {
    Model model;
    GpuName name;
} Match;

typedef VEC(Match) Matches;

CatalogueRows catalogue_rows(void);
Matches catalogue_rows_all_parsed(void);
// The rows with this prefix, number and suffix. A suffix that no row has, as in "A100X" or "V100D",
// marks a variant of the model, and gives the rows with any suffix.
Matches catalogue_rows_with_number(ModelNumber number);
// Whether a row has this very number, suffix included.
bool catalogue_rows_list_number(ModelNumber number);
// The rows whose compact name is this one.
Resolution catalogue_rows_named(const char *compact);
// The rows whose compact name starts this way.
Resolution catalogue_rows_starting(const char *compact);
