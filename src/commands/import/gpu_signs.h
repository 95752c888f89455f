// Tells whether free text says something about a GPU, without knowing its format.
#pragma once

#include <stdbool.h>

// Whether it names a model: "two V100s", "RTX 6090", "my 3090", but not "L2 cache" or "port 8000".
bool text_names_gpu_model(const char *text);
// Whether it names a model, a capability such as sm_80, a resource such as gpu:2, or an instance
// type with a GPU.
bool text_shows_gpu(const char *text);
// Whether it is what nvidia-smi or ssh says when a machine cannot list its GPUs.
bool text_is_failed_query(const char *text);
// Whether the whole text is the name of a model, or of several: "2x RTX 3090".
bool text_is_gpu_name(const char *text);
// Whether its first word is one that the driver's names start with, such as "Tesla".
bool text_starts_as_drivers_name(const char *text);
// Whether it names a device of Intel or AMD, and none of NVIDIA.
bool text_is_of_other_maker(const char *text);
