"""`gpuarch doctor -` on the messages that a real driver gives."""

import pytest

SOURCE = r"""
#include <cstdio>
#include <cstring>
__global__ void store(int *out) { *out = 1; }
__global__ void give_up() { __trap(); }
int main(int, char **words) {
    int *out = nullptr;
    cudaError_t error = cudaSuccess;
    if (!strcmp(words[1], "ordinal")) error = cudaSetDevice(99);
    if (!strcmp(words[1], "memory")) error = cudaMalloc(&out, 1ULL << 50);
    if (!strcmp(words[1], "argument")) error = cudaMemset(nullptr, 0, 4);
    if (!strcmp(words[1], "launch")) store<<<1, 1>>>(out);
    if (!strcmp(words[1], "trap")) give_up<<<1, 1>>>();
    if (!error) error = cudaGetLastError();
    if (!error) error = cudaDeviceSynchronize();
    printf("app.cu:15: %s\n", cudaGetErrorString(error));
}
"""


def diagnose(machine, script):
    log = machine.shell(f"nvidia-smi; {script} 2>&1").stdout
    return machine.run("doctor", "-", "-f", "json", stdin=log)


@pytest.fixture
def source(machine):
    return machine.write("app.cu", SOURCE)


def test_messages_that_are_not_about_architectures(machine, source):
    machine.call("nvcc", "-arch=native", source, "-o", "app").expect(0)
    for action in ("ordinal", "memory", "argument", "launch"):
        assert diagnose(machine, f"./app {action}").json["cause"] == "other", action
    diagnose(machine, "./app trap").expect(2, "A kernel trapped")
    diagnose(machine, "CUDA_VISIBLE_DEVICES= ./app launch").expect(2, "hidden")


def test_the_flags_that_it_gives_mend_the_program(machine, source):
    build = f"nvcc -gencode arch=compute_75,code=sm_75 {source} -o app"
    report = diagnose(machine, f"echo {build}; {build}; ./app launch").expect(1).json
    assert {fact["kind"] for fact in report["facts"]} == {"gpu", "driver", "list"}
    (finding,) = report["diagnostics"]
    machine.shell(f"nvcc {finding['fix']} {source} -o app").expect(0)
    diagnose(machine, "./app launch").expect(0, "illegal memory access")
