#include "consumer/registry.h"

static const Consumer *const BUILT_IN[] = {
    &CONSUMER_NVCC,        &CONSUMER_CMAKE, &CONSUMER_TORCH_EXTENSION,
    &CONSUMER_TORCH_CMAKE, &CONSUMER_CLANG, &CONSUMER_BAZEL,
    &CONSUMER_XLA,         &CONSUMER_CUPY,
};

Consumers consumers_all(void) {
    Consumers all = {0};
    for (size_t i = 0; i < COUNT_OF(BUILT_IN); i++)
        VEC_PUSH(all, BUILT_IN[i]);
    return all;
}

const Consumer *consumer_find(const char *id) {
    for (size_t i = 0; i < COUNT_OF(BUILT_IN); i++)
        if (text_equal(BUILT_IN[i]->id, id))
            return BUILT_IN[i];
    return NULL;
}

static bool starts_with_generation_name(const char *text) {
    return *text >= 'A' && *text <= 'Z' && !text_equal(text, "OFF");
}

const Consumer *consumer_guess(const char *text) {
    text = text_trim(text);
    if (strstr(text, "--offload-arch") || strstr(text, "--cuda-gpu-arch"))
        return &CONSUMER_CLANG;
    if (*text == '-' || strstr(text, "arch="))
        return &CONSUMER_NVCC;
    if (text_starts(text, "sm_") || text_starts(text, "compute_")) {
        if (strchr(text, ',') && !strpbrk(text, ":; "))
            return &CONSUMER_XLA;
        return &CONSUMER_BAZEL;
    }
    if (strpbrk(text, ".+") || starts_with_generation_name(text))
        return &CONSUMER_TORCH_EXTENSION;
    return &CONSUMER_CMAKE;
}
