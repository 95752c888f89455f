// Which of NVIDIA's product lines a GPU is of: the rows of data/product-lines.tsv.
#pragma once

#include "model/fleet.h"

typedef struct {
    Strings brands; // none where the line is not known
    bool takes_forward_driver;
    const char *processor; // such as "arm64"; NULL where machines of any kind have the card
} ProductLine;

// A group that names no model has a zeroed one.
ProductLine product_line_of(const Group *group);
