#pragma once

#include <stdbool.h>

// The name of the GPU in an instance type of AWS, GCP, Azure or Oracle. It is "" for an instance
// type with no known GPU, so that m4.large is not read as a Tesla M4, and NULL for text that is no
// instance type.
const char *cloud_gpu_of(const char *instance_type);
// Whether the text is an instance type with a known GPU.
bool cloud_has_gpu(const char *text);
