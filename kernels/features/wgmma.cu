extern "C" __global__ void gpuarch_wgmma() {
    asm volatile("wgmma.fence.sync.aligned;");
}
