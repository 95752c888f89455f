// Splits a GPU's name into numbers, the words of data/words.tsv, and other letters.
#pragma once

#include "model/gpu_name.h"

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
