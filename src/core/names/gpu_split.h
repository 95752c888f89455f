// A name that holds several cards: "RTX 3090 + RTX 4090", "2x A100, 1x T4", "a100_v100".
#pragma once

#include "base/text.h"

// The name of each card. A name of one card comes back as the only item.
Strings gpu_split(const char *name);
// The same for a name that a user typed, all of which is meant to name cards. Each part between
// signs such as "+" and "/" is a card, known or not, unless it is a detail such as "80GB".
Strings gpu_split_typed(const char *name);
// Whether the word is a number that is likelier a model than anything else: 3090, but not 2000.
bool gpu_is_telling_number(const char *word);
// Takes the count off "4x A100", "4 A100", "A100 x4" or "A100 (4)". It is 0 where there is none.
const char *gpu_without_count(const char *name, int *count);
