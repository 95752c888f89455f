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

// Splits a GPU's name into numbers, the words of data/words.tsv, and other letters.

// The most letters that stand before or after a model number: the GH of GH200.
enum { LONGEST_AFFIX = 2 };

typedef struct {
    const char *kind;
    const char *meaning; // the first of its spellings
    WordSet bit;         // zero for the kinds that no WordSet holds
} GpuWord;

typedef struct {
    const char *text;
    const GpuWord *word; // NULL for a number, and for unknown letters
    bool is_number;
    bool glued; // nothing separates it from the token before
    bool used;  // it has been read as part of a model number or a size
} GpuToken;

typedef VEC(GpuToken) GpuTokens;

// NULL when the table does not have this spelling.
const GpuWord *gpu_word_find(const char *spelling);
// Whether a model of this name, in lower case, needs other evidence: "a2" may be a machine type.
bool gpu_word_is_ordinary(const char *spelling);
// The name must be in lower case.
GpuTokens gpu_words_split(const char *name);
