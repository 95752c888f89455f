// A name that holds several cards: "RTX 3090 + RTX 4090", "2x A100, 1x T4", "a100_v100".
#pragma once

#include "base/text.h"

// The name of each card. A name of one card comes back as the only item.
Strings gpu_split(const char *name);

typedef struct {
    const char *text;
    bool is_remark; // it stands beside other parts, and gpu_is_remark() holds for it
} NamePart;

typedef VEC(NamePart) NameParts;

// Also parts the name at each sign such as "+" and "/", whether or not a known card follows. A
// detail such as "80GB" stays with its card.
NameParts gpu_split_typed(const char *name);
// Whether it holds a link or HTML from a web page, whose slashes and angle brackets mean nothing.
bool gpu_name_has_markup(const char *name);
// Whether text that stands beside this card, such as "rack 3", has no word of the catalogue that
// may mean another. `is_added` says that a sign such as "+" joins them, and not a comma.
bool gpu_is_remark(const char *text, const char *card, bool is_added);
// Whether the word is a number that is likelier a model than anything else: 3090, but not 2000.
bool gpu_is_telling_number(const char *word);
// Takes the count off "4x A100", "4 A100", "A100 x4" or "A100 (4)". It is 0 where there is none.
const char *gpu_without_count(const char *name, int *count);
