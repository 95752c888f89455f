extern "C" __global__ void gpuarch_fp8_cvt(unsigned short *pair, float value) {
    asm volatile("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %1;" : "=h"(*pair) : "f"(value));
}
