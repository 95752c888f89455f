"""The verdict of `exec` on builds with the real nvcc, CMake, ninja, ccache and pip."""

import json
import sys

import pytest
from machine import program, tool
from projects import KERNEL

FLEET = ["-g", "A100,H100", "--driver", "580"]
CMAKE_START = "cmake_minimum_required(VERSION 3.18)\n"


@pytest.fixture(autouse=True)
def real_tools(machine):
    machine.use_real_tools().write("k.cu", KERNEL)


def build(machine, script, *options, fleet=FLEET):
    return machine.run("exec", *fleet, *options, "--", "sh", "-ec", script)


def test_a_makefile_with_its_own_architecture(machine):
    machine.write("Makefile", f"libk.a: k.cu\n\t{machine.nvcc} -lib -arch=sm_90 k.cu -o $@\n")
    build(machine, "make").expect(1, "1 new file (libk.a)", "A100 (8.0): fails", "--force")
    build(machine, "make").expect(1, "1 unchanged file (libk.a)", "clean folder")
    build(machine, "make -B", "--force").expect(1, "never reached", "full path")
    build(machine, "rm libk.a; nvcc -cubin -arch=sm_90 k.cu", "--force").expect(1, "-fatbin")


def test_an_output_that_only_the_watch_can_find(machine):
    machine.write("../far/k.cu", KERNEL)
    machine.write("absolute.sh", f"nvcc -c -arch=sm_90 k.cu -o {machine.root}/far/one.o")
    build(machine, "sh absolute.sh").expect(1, "far/one.o")
    machine.write("relative.sh", f"cd ../far; nvcc -c -arch=sm_90 {machine.root}/far/k.cu")
    build(machine, "sh relative.sh").expect(1, "1 watched compile", "far/k.cu", "missing: sm_80")


def test_trial_compiles_and_files_without_kernels_do_not_count(machine):
    machine.write("host.cu", "int f() { return 0; }\n")
    machine.write(
        "build.sh",
        "nvcc --dryrun -c k.cu -o dry.o 2>/dev/null; nvcc -ptx k.cu -arch=sm_90 -o /dev/null\n"
        "cp k.cu trial.cu; nvcc -ptx trial.cu -arch=sm_90 -o trial.ptx; rm trial.ptx\n"
        "nvcc -c host.cu -arch=sm_90; nvcc -c k.cu $NVCC_GENCODE\n",
    )
    result = build(machine, "sh -e build.sh", "--strict")
    result.expect(0, "1 new file (k.o)", "followed the plan", "made of trial.cu; assumed")


def test_an_output_that_is_packed_and_deleted_is_told_of(machine):
    machine.write("fast.cu", KERNEL)
    script = "nvcc -c k.cu $NVCC_GENCODE; nvcc -ptx fast.cu -arch=sm_90; gzip -f fast.ptx"
    result = build(machine, script, "--strict")
    result.expect(1, "warning: A100 (8.0) could not run what nvcc made of fast.cu")


def test_a_folder_that_was_configured_without_exec(machine):
    machine.write("CMakeLists.txt", f"{CMAKE_START}project(demo CUDA)\nadd_library(k k.cu)\n")
    machine.shell("CUDAARCHS=90 cmake -B b").expect(0)
    build(machine, "cmake -B b").expect(0, "warning: b: it has no compile_commands.json")
    result = machine.run("exec", *FLEET, "--", "cmake", "-B", "b")
    result.expect(1, "1 configured compile", "keeps its first list")


def test_code_from_ccache_and_old_objects(machine):
    script = f"{program('ccache')} nvcc -c -arch=sm_90 k.cu -o k.o"
    build(machine, script, fleet=["-g", "H100"]).expect(0)
    (machine.work / "k.o").unlink()
    build(machine, script).expect(1, "new file (k.o)", "nvcc did not run")
    build(machine, "ar rc libk.a k.o").expect(1, "new file (libk.a)", "old objects")


def test_the_chosen_toolkit_builds(machine):
    older = ["-g", "A100", "--driver", "535.104.05", "--nvcc", tool("cuda-12.0/bin/nvcc")]
    script = "nvcc -c k.cu $NVCC_GENCODE"
    build(machine, script, "--strict", fleet=older).expect(0, "followed the plan")
    build(machine, f"{machine.nvcc} -c k.cu $NVCC_GENCODE", fleet=older).expect(1, "535.104.05")
    unknown_driver = [*older[:2], *older[4:]]
    build(machine, "touch k.o", fleet=unknown_driver).expect(0, "but the plan is for CUDA 12.0")


BACKEND = """import subprocess, zipfile

def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    subprocess.run("nvcc -c k.cu -o k.o $NVCC_GENCODE", shell=True, check=True)
    name = "demo-1.0-py3-none-any.whl"
    with zipfile.ZipFile(f"{wheel_directory}/{name}", "w") as wheel:
        wheel.write("k.o", "demo/_C.so")
        metadata = "Metadata-Version: 2.1\\nName: demo\\nVersion: 1.0\\n"
        wheel.writestr("demo-1.0.dist-info/METADATA", metadata)
        wheel.writestr("demo-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\\nTag: py3-none-any\\n")
        wheel.writestr("demo-1.0.dist-info/RECORD", "")
    return name
"""


def test_pip_installs_outside_the_folder_and_from_its_cache(machine):
    machine.write("../demo-1.0/k.cu", KERNEL)
    machine.write("../demo-1.0/backend.py", BACKEND)
    machine.write(
        "../demo-1.0/pyproject.toml",
        '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
    )
    machine.shell("tar czf ../demo-1.0.tar.gz -C .. demo-1.0").expect(0)
    machine.call(sys.executable, "-m", "venv", "../venv").expect(0)
    install = "../venv/bin/pip install -q --no-index --no-build-isolation --force-reinstall"
    script = f"{install} --find-links file://{machine.root} demo"
    build(machine, script, fleet=["-g", "H100"]).expect(0, "1 installed file", "followed the plan")
    build(machine, script).expect(1, "site-packages/demo/_C.so", "--no-cache-dir")
    build(machine, f"{script} --no-cache-dir", "--strict").expect(0, "followed the plan")


def test_configuring_is_judged_before_any_compile(machine):
    # As GROMACS does, it settles its list before CMake looks at CUDAARCHS.
    machine.write(
        "CMakeLists.txt",
        f"{CMAKE_START}project(demo NONE)\nset(OWN 90 CACHE STRING list)\nenable_language(CUDA)\n"
        "set(CMAKE_CUDA_ARCHITECTURES ${OWN})\nadd_library(k k.cu)\n",
    )
    result = build(machine, "cmake -G Ninja -B b")
    result.expect(1, "judged 1 configured compile (k.cu)", "missing: sm_80")
    build(machine, "cmake -B b").expect(1, "1 configured compile", "keeps its first list")
    build(machine, "cmake -B b", "--force").expect(1, "did not go through --force")
    build(machine, "cmake -B b -DOWN=$CUDAARCHS", "--strict").expect(0, "followed the plan")
    build(machine, "ninja -C b", "--strict").expect(0, "1 new file (b/libk.a) and 1 linked object")
    larger = ["-g", "T4,A100,H100", "--driver", "580"]
    build(machine, "cmake --build b", fleet=larger).expect(1, "1 unchanged file", "missing: sm_75")


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja Multi-Config"])
def test_a_target_is_judged_with_the_old_libraries_that_it_needs(machine, generator):
    machine.write("m.c", "int main(void) { return 0; }\n")
    machine.write("sub/CMakeLists.txt", "add_library(k.1 SHARED ../k.cu)\n")
    machine.write(
        "CMakeLists.txt",
        f"{CMAKE_START}project(demo C CUDA)\nadd_subdirectory(sub)\n"
        "add_executable(app m.c)\ntarget_link_libraries(app k.1)\nadd_executable(host m.c)\n",
    )
    machine.shell(f"CUDAARCHS=90 cmake -B b -G '{generator}' && cmake --build b").expect(0)
    build(machine, "cmake --build b --target app").expect(1, "1 unchanged file", "libk.1.so: A100")
    build(machine, "cmake --build b --target host").expect(0, "nothing was judged")
    build(machine, "cmake --build b -t host k.1 -j 2").expect(1, "libk.1.so: A100")
    if generator == "Unix Makefiles":
        build(machine, "make -C b/sub").expect(1, "libk.1.so: A100")


def test_configuring_findcuda(machine):
    machine.write(
        "CMakeLists.txt",
        f"{CMAKE_START}project(demo CXX)\nfind_package(CUDA REQUIRED)\n"
        'cuda_add_library(k k.cu OPTIONS "-O2\n -gencode arch=compute_90,code=sm_90")\n',
    )
    build(machine, "cmake -B b").expect(1, "1 configured compile (k.cu)", "A100 (8.0): fails")
    build(machine, "cmake -B forced", "--force", "--strict").expect(0, "followed the plan")
    machine.shell("make -C b; make -C b").expect(0)
    build(machine, "make -C b").expect(1, "1 unchanged file (b/libk.a) and 1 linked object")


def test_a_folder_that_compiles_through_a_wrapper_needs_force_again(machine):
    machine.write("nvcc_wrapper", '#!/bin/sh\nexec nvcc "$@"\n', executable=True)
    entry = {"directory": str(machine.work), "file": "k.cu"}
    entry["command"] = f"{machine.work}/nvcc_wrapper -arch=sm_90 -c k.cu"
    machine.write("template", json.dumps([entry]))
    script = "cat template > compile_commands.json"
    build(machine, script, "--force").expect(
        0, "A100 (8.0): native", "under `gpuarch exec --force`"
    )
    build(machine, script, "--force", "--strict").expect(1)
