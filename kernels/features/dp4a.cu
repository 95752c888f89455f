extern "C" __global__ void gpuarch_dp4a(unsigned *bytes) {
    asm volatile("dp4a.u32.u32 %0, %0, %0, %0;" : "+r"(*bytes));
}
