extern "C" __global__ void gpuarch_wmma(float *tile) {
    // The instruction is spelled with .aligned from CUDA 10 on.
    asm volatile("wmma.store.d.sync"
#if __CUDACC_VER_MAJOR__ >= 10
                 ".aligned"
#endif
                 ".row.m16n16k16.f32 [%0], {%1, %1, %1, %1, %1, %1, %1, %1};" ::"l"(tile),
                 "f"(*tile)
                 : "memory");
}
