extern "C" __global__ void gpuarch_tcgen05() {
    asm volatile("tcgen05.fence::before_thread_sync;");
}
