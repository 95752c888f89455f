"""A program whose kernels have their bodies only from some architecture on."""

# Each kernel stores a 1. Given a kernel's name, the program launches it and prints what came of
# that. LOWEST is the first __CUDA_ARCH__ that gets the bodies.
SOURCE = """#include <cassert>
#include <cstdio>
#include <cstring>
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= LOWEST
#define GUARDED(otherwise) *out = 1
#define HAS_BODIES 1
#else
#define GUARDED(otherwise) otherwise
#endif
__global__ void works(int *out) { *out = 1; }
__global__ void shortest(int *out) { *out = 0; }
__global__ void never_does_anything(int *) {}
__global__ void may_trap(int *out) { if (*out == 7) __trap(); *out = 1; }
__global__ void empty(int *out) { GUARDED(); }
static __global__ void static_empty(int *out) { GUARDED(); }
__global__ void traps(int *out) { GUARDED(__trap()); }
__global__ void complains(int *out) { GUARDED(printf("not here\\n"); __trap()); }
__global__ void asserts(int *out) { GUARDED(assert(false)); }
__global__ void only_checks(int *out) { if (*out == 7) printf("%d\\n", *out); assert(*out != 8); }
__global__ void only_prints(int *out) { printf("thread %u of %p\\n", threadIdx.x, out); }
__global__ void prints(int *out) { GUARDED(if (threadIdx.x == 0) printf("not here\\n")); }
__global__ void waits(int *out) { __syncthreads(); GUARDED(); }
__global__ void traps_late(int *out) { if (*out > 5) return; GUARDED(__trap()); }
__global__ void asserts_late(int *out) { if (threadIdx.x) return; GUARDED(assert(false)); }
template <int N> __global__ void absent(int *out) { *out = N; }

int main(int, char **words) {
    int *out = nullptr, stored = 0;
    cudaMalloc(&out, sizeof stored);
    cudaMemset(out, 0, sizeof stored);
#define LAUNCH(name, kernel) if (!strcmp(words[1], name)) kernel<<<1, 1>>>(out)
    LAUNCH("works", works);
    LAUNCH("may_trap", may_trap);
    LAUNCH("empty", empty);
    LAUNCH("static_empty", static_empty);
    LAUNCH("traps", traps);
    LAUNCH("complains", complains);
    LAUNCH("asserts", asserts);
    LAUNCH("prints", prints);
    LAUNCH("waits", waits);
    LAUNCH("traps_late", traps_late);
    LAUNCH("asserts_late", asserts_late);
#ifdef HAS_BODIES
    LAUNCH("absent", absent<1>);
#endif
    cudaError_t error = cudaGetLastError();
    if (!error)
        error = cudaMemcpy(&stored, out, sizeof stored, cudaMemcpyDeviceToHost);
    error ? printf("%s\\n", cudaGetErrorName(error)) : printf("%d\\n", stored);
}
"""

# What is wrong with each below LOWEST.
FLAWS = {
    "empty(int*)": "empty",
    "static_empty(int*)": "empty",
    "traps(int*)": "traps",
    "complains(int*)": "traps",
    "asserts(int*)": "traps",
    "void absent<1>(int*)": "absent",
    "prints(int*)": "empty",
    "waits(int*)": "empty",
    "traps_late(int*)": "traps",
    "asserts_late(int*)": "traps",
}


def reported_kernels(machine, path, gpu):
    (file,) = machine.run("check", "-g", gpu, "-f", "json", "--no-libraries", path).json["files"]
    return file["groups"][0]["kernels"]


def flaws_of(machine, path, gpu):
    return {kernel["name"]: kernel["flaw"] for kernel in reported_kernels(machine, path, gpu)}
