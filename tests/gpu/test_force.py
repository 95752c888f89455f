"""What `exec --force` says of guarded kernels is what a launch gives."""

import pytest
from guarded_kernels import SOURCE

# Launches the kernel of k.ptx, and prints what it stored.
PTX_LAUNCHER = """#include <cstdio>
int main() {
    int *out = nullptr, stored = 0;
    cudaLibrary_t library;
    cudaKernel_t kernel;
    void *arguments[] = {&out};
    if (cudaMalloc(&out, sizeof stored) || cudaMemset(out, 0, sizeof stored) ||
        cudaLibraryLoadFromFile(&library, "k.ptx", nullptr, nullptr, 0, nullptr, nullptr, 0) ||
        cudaLibraryGetKernel(&kernel, library, "store") ||
        cudaLaunchKernel((const void *)kernel, 1, 1, arguments, 0, nullptr) ||
        cudaMemcpy(&stored, out, sizeof stored, cudaMemcpyDeviceToHost))
        return 1;
    printf("%d\\n", stored);
}
"""

PTX_KERNEL = """extern "C" __global__ void store(int *out) {
#if __CUDA_ARCH__ >= LOWEST
    *out = 1;
#endif
}
"""


def test_a_kernel_without_a_body_in_the_added_target_does_not_work(machine, gpu):
    if int(gpu["number"]) >= 120:
        pytest.skip("needs a GPU older than 12.0")
    machine.write("g.cu", SOURCE)
    build = ["nvcc", "-arch=sm_120", "-DLOWEST=1200", "g.cu", "-o", "app"]
    result = machine.run("exec", "--force", "-g", f"{gpu['cc']},12.0", *build)
    result.expect(1, "partial", "which --force added")
    launches = [machine.call("./app", name).out for name in ("works", "empty", "traps")]
    assert launches == ["1", "0", "cudaErrorLaunchFailure"]


def test_a_gpu_keeps_the_ptx_that_the_call_gave_it(machine, gpu):
    if gpu["cc"] == "7.5":
        pytest.skip("needs a GPU newer than a T4")
    machine.write("k.cu", PTX_KERNEL)
    machine.write("launch.cu", PTX_LAUNCHER)
    machine.call("nvcc", "launch.cu", "-o", "launch").expect(0)
    build = ["nvcc", "-ptx", f"-DLOWEST={gpu['number']}0", "k.cu"]
    machine.call(*build, "-arch=sm_75").expect(0)
    assert machine.call("./launch").expect(0).out == "0"

    result = machine.run(
        "exec", "--force", "-g", f"T4,{gpu['cc']}", *build, f"-arch=sm_{gpu['number']}"
    )
    result.expect(1, "T4 (7.5) is not served")
    assert machine.call("./launch").expect(0).out == "1"
