// Finds the words of the catalogue in any text. It knows no grammar.
#pragma once

#include "base/text.h"

typedef enum {
    MENTION_MODEL,      // V100s, RTX 6090, 2x3090
    MENTION_LOOSE_NAME, // a model's word that may be something else: 3090, P4, Titan
    MENTION_GENERATION, // Volta
    MENTION_CAPABILITY, // sm_80, or the number after "compute capability"
    MENTION_INSTANCE,   // g4dn.xlarge
    MENTION_GRES,       // gpu:2
    MENTION_RESOURCE,   // nvidia.com/gpu
} MentionKind;

typedef struct {
    MentionKind kind;
    const char *words; // which name the GPU, in a form that the catalogue takes
} Mention;

typedef VEC(Mention) Mentions;

// For text that holds none, it allocates nothing.
Mentions mentions_in(const char *text);
// Whether the text has a mention of any kind.
bool text_shows_gpu(const char *text);
// Whether it has one of the kind MENTION_MODEL.
bool text_names_gpu_model(const char *text);
// Whether it is what nvidia-smi or ssh says when a machine cannot list its GPUs.
bool text_is_failed_query(const char *text);
// Whether the whole text is the name of a model, or of several: "2x RTX 3090".
bool text_is_gpu_name(const char *text);
// Whether its first word is one that the driver's names start with, such as "Tesla".
bool text_starts_as_drivers_name(const char *text);
// Whether it names a device of Intel or AMD, and none of NVIDIA.
bool text_is_of_other_maker(const char *text);
