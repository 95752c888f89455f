extern "C" __global__ void gpuarch_fp16(unsigned *pair) {
    asm volatile("add.f16x2 %0, %0, %0;" : "+r"(*pair));
}
