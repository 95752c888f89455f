// Compiled for every target. It stores the architecture it was built for, so that a launch shows
// which code the driver chose.
extern "C" __global__ void gpuarch_probe(int *architecture) {
#ifdef __CUDA_ARCH__
    *architecture = __CUDA_ARCH__;
#endif
}
