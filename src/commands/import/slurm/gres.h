// Slurm's generic resources: gpu:v100:2(S:0),gpu:t4:2(S:1),tmp:800G
#pragma once

#include "commands/import/survey.h"

typedef struct {
    Cards cards;
    const char *sign; // an entry that implies a GPU, such as mps:100; optional
    bool lacks_count; // a GPU's entry has none, which Slurm's own output seldom omits
} Gres;

// Returns false for a malformed list.
bool gres_parse(const char *text, Gres *gres);
// Whether the text is a list of resources with a GPU among them, well-formed or not.
bool gres_has_gpu(const char *text);
// Whether it is "(null)", or a list of resources of any kind.
bool gres_is_list(const char *text);
