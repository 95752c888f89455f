"""Small CUDA sources for tests that really build."""

KERNEL = "__global__ void store(int *out) { *out = 1; }\n"

# Before Hopper, its body is what a test puts in place of OTHERWISE.
HOPPER_KERNEL = """extern "C" __global__ void store(int *out) {
#if __CUDA_ARCH__ >= 900
    *out = 1;
#else
    OTHERWISE
#endif
}
"""

# Prints the __CUDA_ARCH__ that each of its two source files ran, or the error.
SOURCE = """#include <cstdio>
static __global__ void store(int *out) {
#ifdef __CUDA_ARCH__
    *out = __CUDA_ARCH__;
#endif
}
int NAME() {
    int *out = nullptr, ran = 0;
    cudaMalloc(&out, sizeof ran);
    store<<<1, 1>>>(out);
    cudaError_t error = cudaGetLastError();
    if (!error)
        error = cudaMemcpy(&ran, out, sizeof ran, cudaMemcpyDeviceToHost);
    error ? printf("%s\\n", cudaGetErrorName(error)) : printf("%d\\n", ran);
    return error != cudaSuccess;
}
"""


def write_program(machine):
    main = "int second();\nint main() { return first() + second(); }\n"
    machine.write("first.cu", SOURCE.replace("NAME", "first") + main)
    machine.write("second.cu", SOURCE.replace("NAME", "second"))


def gencode(targets):
    return [f"-gencode=arch=compute_{name.split('_')[1]},code={name}" for name in targets.split()]


def build_program(machine, first, second, link, *options, nvcc="nvcc"):
    """Builds ./app with each source file and the link step for targets of their own."""
    write_program(machine)
    for name, targets in (("first.cu", first), ("second.cu", second)):
        machine.call(nvcc, "-c", name, *gencode(targets), *options).expect(0)
    machine.call(nvcc, "first.o", "second.o", "-o", "app", *gencode(link), *options).expect(0)


# The first file, the second, the link, nvcc's options, and the verdict on an H100 with driver 580.
PROGRAMS = [
    ("sm_80 compute_80", "sm_80 compute_80", "sm_80 compute_80", "", "jit"),
    ("sm_90", "sm_90", "", "", "native"),
    ("sm_90", "sm_90", "", "-Xfatbin=-compress-all", "native"),
    ("sm_80 sm_90", "sm_80", "sm_80", "", "partial"),
    ("sm_80", "sm_80", "sm_90", "", "fails"),
    ("sm_80 compute_80", "sm_80 compute_80", "sm_80 compute_80", "-rdc=true", "jit"),
    ("compute_80", "compute_80", "compute_80", "-rdc=true", "jit"),
    ("sm_80 compute_80", "sm_80", "sm_80", "-rdc=true", "partial"),
    ("sm_80 sm_90", "sm_80 sm_90", "sm_80 sm_90", "-rdc=true", "native"),
    ("sm_80 sm_90", "sm_80 sm_90", "sm_80", "-rdc=true", "jit"),
    ("sm_80 sm_90", "sm_80", "sm_80 sm_90", "-rdc=true", "partial"),
    ("sm_90", "sm_90", "sm_75", "-rdc=true", "jit"),
]
