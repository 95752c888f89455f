extern "C" __global__ void gpuarch_bf16(unsigned *pair) {
    asm volatile("fma.rn.bf16x2 %0, %0, %0, %0;" : "+r"(*pair));
}
