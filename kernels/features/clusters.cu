extern "C" __global__ void gpuarch_clusters() {
    asm volatile("barrier.cluster.arrive;");
    asm volatile("barrier.cluster.wait;");
}
