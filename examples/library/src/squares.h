#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// Replaces each value by its square, on the GPU. Returns NULL, or the name of CUDA's error.
const char *squares_compute(float *values, int count);

#ifdef __cplusplus
}
#endif
