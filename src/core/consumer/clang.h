// clang's flags as separate words. CONSUMER_CLANG reads and writes them as one line.
#pragma once

#include "core/consumer/consumer.h"

// Adds what the words of a clang command ask for.
void clang_read_words(Strings words, const Toolkit *toolkit, ArchList *list);
// The toolkit's folder that the words name with --cuda-path, or NULL.
const char *clang_cuda_path(Strings words);
