// The syntax of slurm.conf and gres.conf, as Slurm's own parser has it.
#pragma once

#include "import/input.h"

typedef struct {
    const char *key;
    const char *value;
} Pair;

typedef struct {
    VEC(Pair) pairs;
    const char *include;  // the file, where the statement is an Include
    const char *leftover; // what is no pair, or ""
    size_t end;           // the index of the line after it
} Statement;

// Joins continued lines, and drops comments and escapes.
Statement statement_read(const Input *input, size_t first);
// The value of a key, in any letter case, or NULL. Of two, the last counts.
const char *statement_value(const Statement *statement, const char *key);
// Whether the text starts as a pair or an Include does. It allocates nothing.
bool statement_may_start(const char *text);
