"""`exec` on builds with the real nvcc, CMake, ninja, ccache and pip. Each fix is pasted."""

import json
import re
import subprocess
import sys

import pytest
from machine import GPUARCH, tool
from projects import KERNEL
from random_builds import paste_fix

FLEET = ["-g", "A100,H100", "--driver", "580"]
CMAKE_START = "cmake_minimum_required(VERSION 3.18)\n"


@pytest.fixture(autouse=True)
def real_tools(machine):
    machine.use_real_tools().write("k.cu", KERNEL)


def build(machine, script, *options, fleet=FLEET):
    return machine.run("exec", *fleet, *options, "--", "sh", "-ec", script)


def run(machine, *command, options=()):
    return machine.run("exec", *FLEET, *options, "--", *command)


def refusing(command):
    """An nvcc that refuses its target ends within milliseconds, and a busy machine may miss one."""
    return f"for try in 1 2 3 4 5 6 7 8 9; do {command} 2>/dev/null && exit; done; exit 1"


def gate(machine):
    """Makes `-ccbin ./gate` hold nvcc until there is a file named open, and then fail it."""
    script = "#!/bin/sh\nuntil test -e open; do sleep 0.02; done; exit 1\n"
    machine.write("gate", script, executable=True)


def test_nvcc_answers_as_it_does_without_exec(machine):
    machine.write("e.cu", "int answer;\n")
    script = "nvcc -E e.cu | tail -1; nvcc --time=own.csv -E e.cu -o e.ii"
    assert build(machine, script).expect(0).out == "int answer;"
    assert (machine.work / "own.csv").stat().st_size


def test_a_lost_group_is_told_of_while_the_build_goes_on(machine):
    gate(machine)
    script = "cd .. && NVCC_APPEND_FLAGS=-arch=sm_90 nvcc -ccbin work/gate -c work/k.cu; true"
    command = [GPUARCH, "exec", "-q", *FLEET, "sh", "-c", script]
    started = machine.start(*command, stderr=subprocess.PIPE, text=True)
    alarm = started.stderr.readline()
    machine.write("../open", "")
    assert "k.cu: nvcc is compiling it for sm_90 compute_90, which A100 (8.0) cannot" in alarm
    assert "compiling" not in started.communicate()[1]


def test_fail_fast_stops_the_whole_build(machine):
    gate(machine)
    machine.write(
        "Makefile", "all:\n\ttrap '' INT; nvcc -ccbin ./gate -arch=sm_90 -c k.cu; touch on"
    )
    result = run(machine, "make", options=["--fail-fast"])
    result.expect(1, "k.cu: stopped the build: A100 (8.0)", "--force -- make")
    machine.assert_no_process_left()
    assert not (machine.work / "on").exists()


@pytest.mark.parametrize(("group", "status"), [("A100", 0), ("H100", 1)])
def test_fail_fast_goes_on_where_the_loss_is_accepted(machine, group, status):
    machine.write(
        "team.yaml",
        "groups: [{gpu: A100, driver: 580}, {gpu: H100, driver: 580}]\n"
        f"accept: [{{file: k.o, groups: [{group}], code: unserved, reason: for Hopper}}]\n",
    )
    script = "nvcc -arch=sm_90 -c k.cu"
    build(machine, script, "--fail-fast", fleet=["-i", "team.yaml"]).expect(status)
    assert (machine.work / "k.o").exists() == (status == 0)


@pytest.mark.parametrize("excuse", ["--allow-uncovered", "--inventory=team.yaml"])
def test_fail_fast_does_not_stop_a_build_that_would_pass(machine, excuse):
    machine.write("team.yaml", "groups: [{gpu: H100}]\naccept: [{file: libk.a, reason: optional}]")
    script = "nvcc -arch=sm_90 -c k.cu; ar rc libk.a k.o"
    build(machine, script, "--fail-fast", excuse).expect(0, "may let that pass")


def test_a_refusal_is_not_hidden_by_good_code(machine):
    script = f"({refusing('nvcc -arch=sm_50 -c k.cu -o extra.o')}) || nvcc $NVCC_GENCODE -c k.cu"
    result = build(machine, script).expect(0, "warning: k.cu: nvcc refused sm_50")
    assert "followed the plan" not in result.said
    paste_fix(machine, result).expect(0, "followed the plan")


def test_a_refusal_is_told_of_where_the_build_goes_on_without_gpu_code(machine):
    script = f"({refusing('nvcc -arch=sm_50 -c k.cu')}) || true"
    result = build(machine, script).expect(0, "warning: k.cu: nvcc refused sm_50")
    paste_fix(machine, result).expect(0, "followed the plan")


def test_probes_and_specialised_files_raise_no_alarm(machine):
    machine.write("slow", "#!/bin/sh\nsleep 0.2; exit 1\n", executable=True)
    machine.write("conftest.cu", KERNEL)
    calls = ["-arch=sm_90 -c conftest.cu", "-arch=sm_90a -c k.cu", "-arch=sm_90 -cubin k.cu"]
    calls.append("-arch=sm_86 -dlto -ltoir k.cu")
    script = "".join(f"nvcc -ccbin ./slow {call} || " for call in calls) + "exit 3"
    assert "stopped" not in build(machine, script, "--fail-fast").expect(3).said


def test_a_refused_target_is_named_with_the_line_that_mends_it(machine):
    recipe = refusing("$(COMPILER) -arch=sm_60 -c k.cu")
    machine.write("Makefile", f"COMPILER = {machine.nvcc} -O1\nk.o:\n\t@{recipe}\n")
    result = run(machine, "make").expect(2, "k.cu: nvcc refused sm_60", "'COMPILER=nvcc -O1'")
    assert result.said.count("gpuarch:") == 1
    paste_fix(machine, result).expect(0, "followed the plan")


def test_where_no_line_can_work_none_is_given(machine):
    machine.write("Makefile", f"k.o:\n\t{machine.nvcc} -c -arch=sm_90 k.cu\n")
    result = run(machine, "make", options=["--force"]).expect(1, "full path")
    assert "fix:" not in result.said
    (machine.work / "k.o").unlink()
    assert "fix:" not in run(machine, "nvcc", "-cubin", "-arch=sm_90", "k.cu").expect(1).said


def test_an_output_that_only_the_watch_can_find(machine):
    machine.write("../far/k.cu", KERNEL)
    machine.write("build.sh", "cd ../far; nvcc -c -arch=sm_90 k.cu")
    build(machine, "sh build.sh").expect(1, "1 new file", "far/k.o", "missing: sm_80")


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
    build(machine, "cmake -B b").expect(0, "nothing was judged", "cmake --build b")
    result = run(machine, "cmake", "--build", "b").expect(1, "CMake keeps the list")
    paste_fix(machine, result).expect(0, "followed the plan")
    run(machine, "make", "-C", "b").expect(0, "1 unchanged file (b/libk.a) and 1 linked object")


def test_ccache_hits_as_it_does_without_exec(machine):
    ccache = tool("ccache/bin/ccache")
    script = f"{ccache} nvcc -c -arch=sm_90 k.cu -o k.o"
    build(machine, script, fleet=["-g", "H100"]).expect(0)
    machine.shell(f"rm k.o; {script}; rm k.o").expect(0)
    build(machine, script).expect(1, "new file (k.o)")
    assert re.search(r"^direct_cache_hit\s2$", machine.call(ccache, "--print-stats").out, re.M)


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
    venv = [sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", "../venv"]
    machine.call(*venv).expect(0)
    install = "../venv/bin/python -m pip install -q --no-index --no-build-isolation"
    command = [*install.split(), "--find-links", machine.root.as_uri(), "demo"]
    machine.run("exec", "-g", "H100", "--", *command).expect(0, "1 installed file")
    result = run(machine, *command).expect(1, "site-packages/demo/_C.so", "came from a wheel")
    paste_fix(machine, result).expect(0, "followed the plan")


def test_a_default_that_is_cached_before_the_project_is_outranked(machine):
    machine.write(
        "CMakeLists.txt",
        f"{CMAKE_START}set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING list)\nproject(demo CUDA)\n"
        "add_library(k k.cu)\n",
    )
    run(machine, "cmake", "-B", "b").expect(0, "1 configured compile", "followed the plan")
    result = run(machine, "cmake", "-B", "b", "-DCMAKE_CUDA_ARCHITECTURES=90").expect(1)
    paste_fix(machine, result).expect(0, "followed the plan")


def test_a_list_that_the_project_fixes_is_found_before_any_compile(machine):
    machine.write(
        "CMakeLists.txt",
        f"{CMAKE_START}project(demo CUDA)\nset(CMAKE_CUDA_ARCHITECTURES 60 90)\n"
        "add_library(k k.cu)\nadd_library(again k.cu)\n",
    )
    result = run(machine, "cmake", "-G", "Ninja", "-B", "b", "-DKEPT=yes")
    result.expect(1, "judged 2 configured compiles", "H100 (9.0): fails")
    assert result.said.count("will fail") == result.said.count("fix:") == 1
    paste_fix(machine, result).expect(0, "followed the plan")
    assert "KEPT:UNINITIALIZED=yes" in (machine.work / "b/CMakeCache.txt").read_text()
    run(machine, "ninja", "-C", "b", "k").expect(0, "1 new file (b/libk.a) and 1 linked object")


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


def test_findcuda_is_judged_when_it_builds(machine):
    machine.write(
        "CMakeLists.txt",
        f"{CMAKE_START}project(demo CXX)\nfind_package(CUDA REQUIRED)\n"
        "cuda_add_library(k k.cu OPTIONS -gencode arch=compute_90,code=sm_90)\n",
    )
    configured = run(machine, "cmake", "-B", "b").expect(0, "nothing was judged")
    built = paste_fix(machine, configured).expect(1, "b/libk.a: A100")
    paste_fix(machine, built).expect(0, "followed the plan")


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
