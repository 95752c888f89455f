// The GPUs in the instance types of AWS, GCP, Azure and Oracle, by data/cloud.tsv.
#pragma once

#include <stdbool.h>

// The name of the GPU in an instance type such as g5.xlarge, or in a family such as g5. It is ""
// for an instance type with no known GPU, so that m4.large is not read as a Tesla M4, and NULL for
// text that is neither.
const char *cloud_gpu_of(const char *name);
// Whether the word names a family and no model, as "g5" does and "p4" does not.
bool cloud_is_family(const char *word);
// Whether the text is a whole instance type with a known GPU.
bool cloud_has_gpu(const char *text);
// The same, and also true for an unknown type of a series that its cloud keeps for GPUs.
bool cloud_may_have_gpu(const char *text);
