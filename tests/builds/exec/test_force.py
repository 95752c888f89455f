"""Builds that hard-code their list, each confirmed with `gpuarch check`."""

import sys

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
    machine.run("exec", "-g", "A100,H100", "make").expect(0, "partial", "--force")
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
    script = (
        "nvcc -ptx -arch=sm_50 a.cu; nvcc -cubin -arch=sm_90 a.cu; nvcc -optf options a.cu;"
        "nvcc -fatbin -arch=sm_90 a.cubin; nvcc -ltoir -dlto -arch=sm_50 a.cu; test -s a.ltoir"
    )
    force(machine, script).expect(0, "its input is a finished cubin")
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
        "nvcc -dc -lto -arch=sm_50 first.cu second.cu; nvcc -lto first.o second.o -o app",
    ],
)
def test_link_time_optimisation(machine, script):
    machine.use_real_tools(tool("cuda-13.2/bin/nvcc"))
    force(machine, script).expect(0)
    machine.run("check", "--strict", "-g", "A100,H100", "app").expect(0)


def test_findcuda_is_reached(machine):
    machine.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.18)\nproject(demo CXX)\nfind_package(CUDA REQUIRED)\n"
        "cuda_add_library(k SHARED a.cu OPTIONS -arch=sm_90)\n",
    )
    force(machine, "cmake -B b && cmake --build b").expect(0, "followed the plan")
    assert_serves(machine, "b/libk.so")
    assert b"/force/" not in (machine.work / "b/libk.so").read_bytes()


def test_no_cache_path_stays_in_a_binary(machine):
    machine.write(
        "Makefile",
        "all:\n\tnvcc -c -Xcompiler -fPIC a.cu\n"
        "\tnvcc -shared a.o -o one.so -Xlinker -rpath=$(CUDA_HOME)/lib64\n"
        "\tc++ -shared a.o -o two.so -Wl,-rpath=$(CUDA_HOME)/lib64:/opt/own\n",
    )
    force(machine, "make").expect(0, "RUNPATH of two.so")
    for name, rest in (("one.so", "]"), ("two.so", ":/opt/own]")):
        listing = machine.call(program("readelf"), "-d", name).expect(0).said
        assert f"[{machine.nvcc.resolve().parents[1]}/lib64{rest}" in listing
        assert b"/force/" not in (machine.work / name).read_bytes()
    wheel = f"make -B; {sys.executable} -m zipfile -c p-1-py3-none-any.whl two.so"
    force(machine, wheel).expect(1, "two.so in p-1-py3-none-any.whl would ship")


def test_a_file_that_needs_a_newer_gpu_is_built_under_narrow(machine):
    machine.write("async.cu", '__global__ void k() { asm volatile("cp.async.wait_all;"); }\n')
    script = "nvcc -c async.cu -arch=sm_80; nvcc -c a.cu -arch=compute_75 -code=sm_75,sm_80,sm_86"
    result = force(machine, script, "T4,A100")
    assert result.status != 0
    assert "--force=narrow" in result.said
    result = machine.run("exec", "--force=narrow", "-g", "T4,A100", "sh", "-ec", script)
    result.expect(0, "T4 (7.5): fails in 1 of 2")
    assert [machine.held_by(name) for name in ("async.o", "a.o")] == [
        "sm_80 compute_80",
        "sm_75 sm_80",
    ]


def test_specialised_code_alone_is_no_success(machine):
    force(machine, "nvcc -c a.cu -arch=sm_90a").expect(1, "A100", "only a or f targets")
