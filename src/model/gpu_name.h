// A GPU name taken apart. The catalogue's own names and the user's go through the same rules.
#pragma once

#include "base/text.h"

// The A100, 3090 or V100S in a name.
typedef struct {
    char prefix[4];
    int number;
    char suffix[4];
} ModelNumber;

// Sets of the brand, line, trim and name words in data/words.tsv, one bit each.
typedef uint64_t WordSet;

typedef struct {
    ModelNumber numbers[6];
    size_t number_count;
    WordSet brands;
    WordSet lines;
    WordSet trims;
    WordSet names;
    const char *generation;  // lower case; optional
    const char *mig_profile; // "1g.5gb"; optional
    bool foreign;            // names another vendor's product
    bool other_maker;        // says "amd" or "intel", perhaps of the CPU
    bool has_unknown_word;
} GpuName;

GpuName gpu_name_parse(const char *text);
// The same test as gpu_name_parse(text).mig_profile, at less cost.
bool gpu_name_has_mig_profile(const char *text);
// Letters and digits alone, in lower case and without the vendor, to compare whole names.
const char *gpu_name_compact(const char *text);
// The set that holds only this word of data/words.tsv.
WordSet gpu_name_word(const char *word);
// Whether the prefix and the number are equal, whatever the suffix.
bool model_numbers_agree(ModelNumber a, ModelNumber b);
