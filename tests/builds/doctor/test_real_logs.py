"""`gpuarch doctor -` on what real compilers print, and its fix as it would be pasted."""

import pytest
from machine import tool

KERNEL = "__global__ void k(int *out) { *out = 1; }\n"
NEEDS_AMPERE = '__global__ void k(int *out) { asm("cp.async.commit_group;"); }\n'


def diagnose(machine, command, *options):
    failure = machine.shell(command)
    assert failure.stderr
    return machine.run("doctor", "-", "-f", "json", *options, stdin=failure.stdout + failure.stderr)


def test_a_target_that_nvcc_has_dropped(machine):
    machine.use_real_tools().write("k.cu", KERNEL)
    build = "nvcc -gencode arch=compute_60,code=sm_60 -c k.cu"
    report = diagnose(machine, build, "--gpu", "A100").expect(1, "12.9 was the last").json
    (finding,) = report["diagnostics"]
    machine.shell(f"{finding['fix']} {build}").expect(0)
    assert "sm_80" in machine.held_by("k.o")


def test_a_target_that_nvcc_does_not_have_yet(machine):
    machine.use_real_tools(tool("cuda-12.0/bin/nvcc")).write("k.cu", KERNEL)
    command = "nvcc --version; nvcc -arch=sm_120 -c k.cu"
    diagnose(machine, command, "--gpu", "RTX 5090").expect(1, "CUDA 12.0 lacks", "use CUDA 12.8")


@pytest.mark.parametrize(
    ("command", "phrase"),
    [
        ("nvcc -arch=sm_75 -cubin ampere.cu", "an instruction that one of the targets lacks"),
        ("nvcc -arch=native --dryrun -c k.cu", "its machine has none"),
        ("ptxas -arch=sm_60 k.ptx", "12.9 was the last"),
        ("ptxas -arch=sm_80 future.ptx", "older than the toolkit that wrote the PTX"),
    ],
)
def test_other_refusals(machine, command, phrase):
    machine.use_real_tools().write("k.cu", KERNEL)
    machine.write("ampere.cu", NEEDS_AMPERE)
    machine.write("k.ptx", ".version 8.0\n.target sm_60\n.address_size 64\n")
    machine.write("future.ptx", ".version 99.0\n.target sm_80\n.address_size 64\n")
    diagnose(machine, command).expect(1, phrase)
