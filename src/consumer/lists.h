// The former names, kept until their callers have switched.
#pragma once

#include "consumer/nvcc.h"
#include "consumer/registry.h"

#define list_gencode_words gencode_words
#define list_lto_words gencode_lto_words
#define list_gencode(targets) consumer_write(&CONSUMER_NVCC, targets)
#define list_cudaarchs(targets) consumer_write(&CONSUMER_CMAKE, targets)
#define list_xla(targets) consumer_write(&CONSUMER_XLA, targets)
#define list_cupy(targets) consumer_write(&CONSUMER_CUPY, targets)
#define consumer_torch(release) consumer_at_release(&CONSUMER_TORCH_EXTENSION, release)

static inline ArchList arch_list_read(const char *text, const char *format, const Toolkit *toolkit,
                                      Version torch) {
    Consumer consumer = consumer_at_release(consumer_find(format), torch);
    ArchList list = consumer_read(&consumer, text, toolkit);
    list.old_reader = consumer_find(format);
    return list;
}
