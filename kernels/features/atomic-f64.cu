extern "C" __global__ void gpuarch_atomic_f64(double *sum) {
    asm volatile("atom.global.add.f64 %0, [%1], %0;" : "+d"(sum[1]) : "l"(sum) : "memory");
}
