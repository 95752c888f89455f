"""The kernels and source files that `check` finds in what real compilers build."""

import pytest
from fatbins import container_of, entry
from guarded_kernels import FLAWS, SOURCE, flaws_of, reported_kernels
from machine import tool
from projects import build_program, gencode


@pytest.mark.parametrize(
    "options", ["-c", "-c -G -Xfatbin=-compress-all", "-rdc=true --compress-mode=speed"]
)
def test_guarded_kernels(machine, options):
    machine.use_real_tools().write("guarded.cu", SOURCE)
    targets = gencode("sm_75 compute_75 sm_100")
    machine.call(
        "nvcc", "-DLOWEST=1000", *targets, *options.split(), "guarded.cu", "-o", "out"
    ).expect(0)
    assert flaws_of(machine, "out", "T4") == FLAWS
    assert flaws_of(machine, "out", "A100") == FLAWS  # from the PTX
    assert flaws_of(machine, "out", "B200") == {}
    assert {kernel["source"] for kernel in reported_kernels(machine, "out", "T4")} == {"guarded.cu"}


def test_the_instructions_of_pascal_and_volta(machine):
    machine.use_real_tools(tool("cuda-12.0/bin/nvcc")).write("guarded.cu", SOURCE)
    targets = gencode("sm_61 sm_70 sm_80")
    machine.call("nvcc", "-DLOWEST=800", *targets, "-fatbin", "guarded.cu").expect(0)
    assert flaws_of(machine, "guarded.fatbin", "6.1") == FLAWS
    assert flaws_of(machine, "guarded.fatbin", "7.0") == FLAWS
    assert flaws_of(machine, "guarded.fatbin", "8.0") == {}


STORING_NOTHING = """#include <cassert>
#include <cstdio>
__global__ void idle(int *) {}
__global__ void traps(int *) { __trap(); }
__global__ void prints(float *in) { if (!threadIdx.x) printf("%f", in[blockIdx.x] / in[0]); }
__global__ void checks(int *in, int n) { for (int i = 0; i < n; i++) assert(in[i] % n); }
"""


@pytest.mark.parametrize("release", ["12.0", "13.2"])
def test_no_architectures_own_instructions_pass_for_a_body(machine, release):
    """If one's did, these kernels would count as flawed for all the others."""
    machine.use_real_tools(tool(f"cuda-{release}/bin/nvcc")).write("a.cu", STORING_NOTHING)
    codes = machine.call("nvcc", "--list-gpu-code").out.split()
    machine.call("nvcc", "-ptx", f"-arch={codes[0]}", "a.cu").expect(0)
    entries = []
    for code in codes:
        machine.call("ptxas", f"-arch={code}", "a.ptx", "-o", "a.cubin").expect(0)
        entries.append(entry(code, payload=(machine.work / "a.cubin").read_bytes()))
    machine.write("all.fatbin", container_of(*entries))
    assert "sm_87" in codes
    assert flaws_of(machine, "all.fatbin", "A100") == {}


def test_a_debug_build_of_kernels_that_store_nothing_anywhere(machine):
    machine.use_real_tools().write("a.cu", STORING_NOTHING)
    machine.call("nvcc", "-G", "-fatbin", *gencode("sm_75 compute_80 sm_120"), "a.cu").expect(0)
    for gpu in ("T4", "A100", "RTX 5090"):
        assert flaws_of(machine, "a.fatbin", gpu) == {}


def test_a_trap_in_a_function_that_is_not_inlined(machine):
    source = """#include <cstdio>
    __device__ __noinline__ void give_up() { printf("no code"); __trap(); }
    __device__ __noinline__ void work(int *out) { *out = 1; }
    __global__ void k(int *out) { if (__CUDA_ARCH__ < 900) give_up(); else work(out); }
    __global__ void fine(int *out) { if (__CUDA_ARCH__ < 900) work(out); else *out = 1; }"""
    machine.use_real_tools().write("a.cu", source)
    machine.call("nvcc", "-fatbin", *gencode("sm_80 compute_75 sm_90"), "a.cu").expect(0)
    assert flaws_of(machine, "a.fatbin", "A100") == {"k(int*)": "traps"}
    assert "fine(int*)" not in flaws_of(machine, "a.fatbin", "T4")


def test_a_large_cubin_is_unpacked_when_its_names_show_an_absent_kernel(machine):
    """The table makes each cubin large enough for a look at its names to come first."""
    source = """__device__ int table[1 << 17] = {1};
    __global__ void common(int *out) { *out = table[*out]; }
    #if __CUDA_ARCH__ >= 1000
    __global__ void newer(int *out) { *out = 1; }
    #endif
    __global__ void idle(int *) {}"""
    machine.use_real_tools().write("a.cu", source)
    for mode in ("none", "speed", "size"):
        options = ["-fatbin", "-Xfatbin=-compress-all", f"--compress-mode={mode}"]
        machine.call("nvcc", *gencode("sm_90 sm_100"), *options, "a.cu").expect(0)
        assert flaws_of(machine, "a.fatbin", "H100") == {"newer(int*)": "absent"}


def test_the_symbols_of_a_large_cubin_show_that_it_has_a_long_body(machine):
    source = """__device__ int table[1 << 17] = {1};
    __global__ void lengthy(float *out) {
    #if __CUDA_ARCH__ >= 1000
        *out = powf(sinf(*out), table[threadIdx.x]);
    #endif
    }"""
    machine.use_real_tools().write("a.cu", source)
    machine.call("nvcc", *gencode("sm_90 sm_100"), "-fatbin", "a.cu").expect(0)
    assert flaws_of(machine, "a.fatbin", "H100") == {"lengthy(float*)": "empty"}
    # With its section table out of reach, the start is all that there is to go by.
    code = bytearray((machine.work / "a.fatbin").read_bytes())
    header = code.rindex(b"\x7fELF")
    code[header + 40 : header + 48] = b"\xff" * 8
    machine.write("cut.fatbin", bytes(code))
    assert flaws_of(machine, "cut.fatbin", "H100") == {"lengthy(float*)": "empty"}


def test_a_partial_verdict_names_the_source_file(machine):
    build_program(machine.use_real_tools(), "sm_80 sm_90", "sm_80", "sm_80")
    result = machine.run("check", "-g", "H100", "app").expect(1, "partial", "second.cu")
    assert "first.cu" not in result.said
