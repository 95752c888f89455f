extern "C" __global__ void gpuarch_cp_async(const float *source, unsigned shared) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(shared), "l"(source) : "memory");
}
