extern "C" __global__ void gpuarch_fp4(unsigned *pair, float value) {
    asm volatile("{ .reg .b8 packed; cvt.rn.satfinite.e2m1x2.f32 packed, %1, %1; "
                 "cvt.u32.u8 %0, packed; }"
                 : "=r"(*pair)
                 : "f"(value));
}
