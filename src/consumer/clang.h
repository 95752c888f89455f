// clang's flags as separate words. CONSUMER_CLANG reads and writes them as one line.
#pragma once

#include "consumer/consumer.h"

// Adds what the words of a clang command ask for.
void clang_read_words(Strings words, ArchList *list);
