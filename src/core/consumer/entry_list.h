// Lists with one entry for each architecture, such as 80;90 or cc80,cc90. A Notation says how the
// entries look, and the functions here serve as the members of any consumer that has one.
#pragma once

#include "core/consumer/consumer.h"

struct Notation {
    // Patterns, separated by spaces. In each, {90}, {9.0} or {HOPPER90} stands for the target. The
    // first is written, and all are read. A last pattern of * passes over any other word.
    const char *patterns;
    const char *separator;        // What is written between entries.
    const char *other_separators; // Characters that are read as separators too.
    const char *suffixes;         // Which of "a" and "f" an entry may have.
    // The entries that may be planned, separated by spaces, where ..90 is any up to 90. Empty: all.
    const char *entries;
    bool repeats_lone_entry; // For a project that fails on a list of one.
    const Consumer *speller; // Where it is set, its spelling takes the place of the patterns.
};

void entry_list_read(const Consumer *consumer, const char *text, const Toolkit *toolkit,
                     ArchList *list);
const char *entry_list_write(const Consumer *consumer, Targets targets);
bool entry_list_accepts(const Consumer *consumer, Target target);
const char *entry_list_remedy(const Consumer *consumer, Target refused);

// A copy of the consumer that writes another separator.
const Consumer *entry_list_with_separator(const Consumer *consumer, const char *separator);
