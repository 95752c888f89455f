extern "C" __global__ void gpuarch_tma(const void *tensor_map, unsigned shared, unsigned barrier) {
    asm volatile("cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes "
                 "[%0], [%1, {%2}], [%3];" ::"r"(shared),
                 "l"(tensor_map), "r"(0), "r"(barrier)
                 : "memory");
}
