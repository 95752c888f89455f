// A site's own words for its GPUs, which come before the catalogue.
#pragma once

#include "base/diag.h"
#include "base/map.h"
#include "core/names/catalogue.h"

// The meaning of an alias for a device that CUDA does not run on.
#define NOT_NVIDIA "not-nvidia"

typedef struct {
    const char *word;
    const char *meaning;
    const char *place;
    Strings cards;         // the meaning, split where it names several cards
    Resolution resolution; // of the first of them
    bool is_range;         // its meaning is a range, which resolves to no one GPU
    bool is_faulty;        // its meaning has been reported
} Alias;

typedef struct {
    VEC(Alias *) all;
    Map by_word;
    Map by_meaning; // a sound alias for each, since thousands of hosts may share one
} Aliases;

// Reports a meaning that leaves a capability open, or that contradicts an earlier alias.
void aliases_add(Aliases *aliases, const char *word, const char *meaning, const char *place,
                 Diagnostics *diags);
// Letter case and separators do not matter.
const Alias *aliases_find(const Aliases *aliases, const char *word);
// Takes an alias, a capability, or anything that the catalogue takes.
Resolution aliases_resolve(const Aliases *aliases, const char *name);
// The cards that a name stands for: both of "A100 + T4", or of an alias with that meaning.
// Any other name comes back as the only item.
Strings aliases_split(const Aliases *aliases, const char *name);
// The same for a name that a person typed, each part of which is a card, known or not. Given
// `remarks`, it adds to them the parts that name no GPU, as in "A100, rack 3", and passes over
// those.
Strings aliases_split_typed(const Aliases *aliases, const char *name, Strings *remarks);
// Takes what capability_parse() takes, and the 10 that a spreadsheet or jq makes of 10.0.
bool stated_capability_parse(const char *text, Capability *cc);
// The error for a name that did not resolve.
void aliases_report_unresolved(const char *name, const Resolution *resolution, const char *place,
                               Diagnostics *diags);
// `aliases: {rtx6000: Quadro RTX 6000}`, with an example or a blank to fill in.
const char *aliases_line_for(const char *name, const Resolution *resolution);
