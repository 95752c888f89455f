// nvcc's flags as separate words. CONSUMER_NVCC reads and writes them as one line.
#pragma once

#include "core/consumer/consumer.h"
#include "core/consumer/nvcc_args.h"

// The words that -arch takes in place of a target.
#define NVCC_KEYWORDS "native all all-major"

// "arch=compute_80,code=sm_80"
const char *gencode_value(Target target);
Strings gencode_words(Targets targets);
// The same with code=lto_80 in place of each cubin, for link-time optimisation.
Strings gencode_lto_words(Targets targets);

// Adds what the words of an nvcc command ask for.
void gencode_read_words(Strings words, const Toolkit *toolkit, ArchList *list);
// Adds what one of NVCC_KEYWORDS stands for.
void gencode_read_keyword(const char *keyword, const Toolkit *toolkit, ArchList *list);
// Drops the targets that a call with this output does not write.
void gencode_keep_output(NvccOutput output, Targets *targets);
