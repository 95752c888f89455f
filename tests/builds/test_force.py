"""Builds that hard-code their list, each confirmed with `gpuarch check`."""

import pytest
from machine import program, tool
from projects import KERNEL, write_program

PLAN = "sm_80 sm_90 compute_90"


@pytest.fixture(autouse=True)
def real_tools(machine):
    machine.use_real_tools().write("a.cu", KERNEL)
    write_program(machine)


def force(machine, script, gpus="A100,H100", **env):
    return machine.run("exec", "--force", "-g", gpus, "--", "sh", "-ec", script, **env)


def assert_serves(machine, path):
    machine.run("check", "--strict", "-g", "A100,H100", path).expect(0)
    assert machine.held_by(path) == PLAN


def test_a_makefile_that_lists_sm_50(machine):
    rule = "$(CUDA_HOME)/bin/nvcc -gencode arch=compute_50,code=sm_50 first.cu second.cu -o app"
    machine.write("Makefile", f"app:\n\t{rule}\n")
    machine.call("make", CUDA_HOME=machine.nvcc.parents[1]).expect(2, "compute_50")
    force(machine, "make").expect(0, f"from sm_50 to {PLAN}")
    assert_serves(machine, "app")


def test_cmake_with_separable_compilation_keeps_working_afterwards(machine):
    machine.write(
        "CMakeLists.txt",
        """cmake_minimum_required(VERSION 3.18)
project(demo CXX CUDA)
set(CMAKE_CUDA_ARCHITECTURES 52 61)
add_executable(app first.cu second.cu)
set_target_properties(app PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
""",
    )
    force(machine, "cmake -B b && cmake --build b -j2").expect(0, "from sm_52 compute_52 sm_61")
    assert_serves(machine, "b/app")
    machine.shell("rm b/app; touch second.cu CMakeLists.txt; cmake --build b").expect(0)
    assert_serves(machine, "b/app")


def test_a_vendored_build_with_its_own_list(machine):
    machine.write(
        "vendor/Makefile",
        "NVCC ?= nvcc\nsecond.o:\n\t$(NVCC) -arch=compute_75 -code=sm_75 -c ../second.cu\n",
    )
    machine.write(
        "Makefile",
        "app:\n\t$(MAKE) -BC vendor\n\tnvcc $(NVCC_GENCODE) first.cu vendor/second.o -o app\n",
    )
    machine.run("exec", "-g", "A100,H100", "make").expect(0)
    machine.run("check", "-g", "A100,H100", "app").expect(1, "partial")
    force(machine, "make -B").expect(0, "rewrote 2 of 2 nvcc calls")
    assert_serves(machine, "app")


@pytest.mark.parametrize("position", ["in front", "behind"])
def test_ccache_has_hits_but_no_stale_ones(machine, position):
    command = "ccache nvcc" if position == "in front" else "nvcc"
    if position == "behind":
        (machine.work / "masquerade").mkdir()
        (machine.work / "masquerade/nvcc").symlink_to(program("ccache"))
        machine.env["PATH"] = f"{machine.work}/masquerade:{machine.env['PATH']}"
    for gpus, held in [
        ("T4", "sm_75 compute_75"),
        ("L4", "sm_89 compute_89"),
        ("T4", "sm_75 compute_75"),
    ]:
        force(machine, f"{command} -arch=sm_50 -c a.cu -o a.o", gpus).expect(0)
        assert machine.held_by("a.o") == held
    statistics = machine.call(program("ccache"), "--print-stats").said
    assert "direct_cache_hit 1" in statistics or "preprocessed_cache_hit 1" in statistics


def test_single_outputs_suffixes_and_options_files(machine):
    machine.write(
        "options", "-gencode arch=compute_35,code=sm_35\n-gencode=arch=compute_90a,code=sm_90a -c"
    )
    force(
        machine, "nvcc -ptx -arch=sm_50 a.cu; nvcc -cubin -arch=sm_90 a.cu; nvcc -optf options a.cu"
    ).expect(0)
    assert [machine.held_by(name) for name in ("a.ptx", "a.cubin", "a.o")] == [
        "compute_80",
        "sm_90",
        PLAN + " sm_90a",
    ]


@pytest.mark.parametrize(
    "script",
    [
        "nvcc -dc -dlto -arch=sm_50 first.cu second.cu;"
        "nvcc -dlto -arch=sm_50 first.o second.o -o app",
        "nvcc -rdc=true -dlto -arch=sm_50 first.cu second.cu -o app",
    ],
)
def test_link_time_optimisation(machine, script):
    machine.use_real_tools(tool("cuda-13.2/bin/nvcc"))
    force(machine, script).expect(0)
    machine.run("check", "--strict", "-g", "A100,H100", "app").expect(0)
