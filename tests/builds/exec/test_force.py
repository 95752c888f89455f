"""Builds that hard-code their list, each confirmed with `gpuarch check`."""

import base64
import ctypes
import hashlib
import re
import sys
import zipfile

import pytest
from machine import program, tool
from projects import HOPPER_KERNEL, KERNEL, write_program
from random_builds import paste_fix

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
    machine.run("exec", "-g", "A100,H100", "make").expect(1, "partial", "--force")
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
    force(machine, script).expect(0, "followed the plan")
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


def runpath_of(machine, path):
    listing = machine.call(program("readelf"), "-d", path).expect(0).said
    return re.search(r"runpath: \[(.*?)\]", listing)[1]


def test_a_runpath_is_mended_and_nothing_else_changes(machine):
    # The linker keeps the name N in the tail of "$ORIGIN".
    machine.write("n.c", "int N = 7;\n")
    script = (
        "nvcc -c -Xcompiler -fPIC a.cu;"
        "nvcc -shared a.o -o one.so -Xlinker -rpath=$CUDA_HOME/lib64;"
        "cc -shared -fPIC n.c -o two.so -Wl,-rpath,$CUDA_HOME/lib64,-rpath,'$ORIGIN';"
        "chmod 0710 two.so; ln two.so twin.so; ln -s two.so alias.so"
    )
    force(machine, script).expect(0, "in place of the stand-in in the RUNPATH")
    libraries = f"{machine.nvcc.resolve().parents[1]}/lib64"
    assert runpath_of(machine, "one.so") == libraries
    assert runpath_of(machine, "two.so") == f"{libraries}:$ORIGIN"
    library = machine.work / "two.so"
    assert b"/force/" not in library.read_bytes()
    assert library.stat().st_mode & 0o777 == 0o710
    assert library.samefile(machine.work / "twin.so")
    assert (machine.work / "alias.so").is_symlink()
    assert ctypes.c_int.in_dll(ctypes.CDLL(library), "N").value == 7


def test_an_installed_package_keeps_a_true_record(machine):
    machine.call(sys.executable, "-m", "venv", "--without-pip", "../venv").expect(0)
    (site,) = machine.root.glob("venv/lib/*/site-packages")
    machine.write("../wheel/p-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: p\nVersion: 1\n")
    machine.write("../wheel/p-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: false\n")
    machine.write("../wheel/p-1.dist-info/RECORD", "k.so,sha256=stale,1\n")
    script = (
        "cd ../wheel; nvcc -c -Xcompiler -fPIC ../work/a.cu;"
        "cc -shared a.o -o k.so -Wl,-rpath,$CUDA_HOME/lib64;"
        f"{sys.executable} -m zipfile -c p-1-py3-none-any.whl k.so p-1.dist-info"
    )
    options = ["exec", "--force", "-g", "A100,H100"]
    machine.run(*options, "--no-check", "sh", "-ec", script).expect(0)
    pip = [sys.executable, "-m", "pip", "--python", "../venv/bin/python", "install", "--no-index"]
    machine.run(*options, *pip, "../wheel/p-1-py3-none-any.whl", VIRTUAL_ENV=machine.root / "venv")
    contents = (site / "k.so").read_bytes()
    assert b"/force/" not in contents
    digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).rstrip(b"=").decode()
    assert f"k.so,sha256={digest}," in (site / "p-1.dist-info/RECORD").read_text()


def test_a_file_that_was_only_given_a_mode_is_not_edited(machine):
    machine.write("n.c", "int N;\n")
    link = "cc -shared -fPIC n.c -o old.so -Wl,-rpath,$CUDA_HOME/lib64"
    machine.run("exec", "--force", "--no-check", "-g", "A100,H100", "sh", "-c", link).expect(0)
    before = (machine.work / "old.so").read_bytes()
    assert b"/force/" in before
    force(machine, "chmod 0700 old.so")
    assert (machine.work / "old.so").read_bytes() == before


@pytest.mark.parametrize(
    ("recipe", "shipped"),
    [
        ('echo "Libs: -L$(CUDA_HOME)/lib64" > $@', "k.pc"),
        (
            "cc -shared a.o -o k.so -Wl,-rpath,$(CUDA_HOME)/lib64 && "
            f"{sys.executable} -m zipfile -c $@ k.so",
            "p-1-py3-none-any.whl",
        ),
    ],
    ids=["pc", "wheel"],
)
def test_a_path_that_would_be_shipped_fails_and_the_fix_mends_it(machine, recipe, shipped):
    machine.write(
        "Makefile", f"{shipped}: a.o\n\t{recipe}\na.o:\n\tnvcc -c -Xcompiler -fPIC a.cu\n"
    )
    result = machine.run("exec", "--force", "-g", "A100,H100", "make")
    result.expect(1, f"{shipped} would ship a path into your cache")
    machine.run("exec", "--force", "-g", "A100,H100", "make").expect(1, "would ship")
    machine.shell(re.search(r"fix: (rm .*)", result.stderr)[1]).expect(0)
    path = machine.work / shipped
    contents = zipfile.ZipFile(path).read("k.so") if path.suffix == ".whl" else path.read_bytes()
    assert b"/lib64" in contents
    assert b"/force/" not in contents


@pytest.mark.parametrize(
    "otherwise",
    ["", "__trap();", "if (*out) { __brkpt(); __brkpt(); } *out = 2;"],
    ids=["empty", "traps", "breaks"],
)
def test_a_kernel_without_a_body_in_an_added_target_is_partial(machine, otherwise):
    machine.write("g.cu", HOPPER_KERNEL.replace("OTHERWISE", otherwise))
    machine.write("Makefile", "g.o:\n\tnvcc -arch=sm_90 -c g.cu\n")
    machine.write("gpuarch.yaml", "groups: [{gpu: T4}, {gpu: H100}]")
    for _ in ("compiled", "up to date"):
        result = machine.run("exec", "--force", "make")
        result.expect(1, "T4 (7.5): partial", "H100 (9.0): native", "which --force added")
    machine.run("exec", "--force", "--allow-partial", "make").expect(0)
    assert "T4" not in paste_fix(machine, result).expect(0, "H100 (9.0): native").said


@pytest.mark.parametrize("otherwise", ["", "if (*out) { __brkpt(); __brkpt(); } *out = 2;"])
def test_so_is_one_whose_only_working_target_was_dropped(machine, otherwise):
    machine.write("g.cu", HOPPER_KERNEL.replace("OTHERWISE", otherwise))
    force(machine, "nvcc -arch=sm_90 -c g.cu", "T4").expect(1, "T4 (7.5): partial")


def test_a_target_that_the_build_asked_for_is_not_blamed_on_force(machine):
    machine.write("g.cu", HOPPER_KERNEL.replace("OTHERWISE", ""))
    result = force(machine, "nvcc -c g.cu -arch=sm_80 -gencode=arch=compute_90,code=sm_90")
    assert "--force added" not in result.expect(0).said


def test_a_lower_target_brings_a_warning_on_every_run(machine):
    machine.write("Makefile", "a.o:\n\tnvcc -arch=sm_80 -DLOWEST=800 -c a.cu\n")
    for _ in ("compiled", "up to date"):
        result = machine.run("exec", "--force", "--strict", "-g", "T4,A100", "make")
        result.expect(1, "added sm_75 below", "own macros")
    result = force(machine, "nvcc -arch=sm_75 -c a.cu -o other.o", "T4,A100").expect(0)
    assert "own macros" not in result.said


def test_a_file_that_needs_a_newer_gpu_is_built_under_narrow(machine):
    machine.write("async.cu", '__global__ void k() { asm volatile("cp.async.wait_all;"); }\n')
    script = "nvcc -c async.cu -arch=sm_80; nvcc -c a.cu -arch=compute_75 -code=sm_75,sm_80,sm_86"
    result = force(machine, script, "T4,A100")
    assert result.status != 0
    assert "--force=narrow" in result.said
    result = machine.run("exec", "--force=narrow", "-g", "T4,A100", "sh", "-ec", script)
    result.expect(1, "T4 (7.5): fails in 1 of 2")
    assert [machine.held_by(name) for name in ("async.o", "a.o")] == [
        "sm_80 compute_80",
        "sm_75 sm_80",
    ]


def test_a_source_that_needs_a_newer_gpu_is_offered_for_those_groups(machine):
    machine.write("async.cu", '__global__ void k() { asm volatile("cp.async.wait_all;"); }\n')
    machine.write("gpuarch.yaml", "groups: [{gpu: T4, driver: 580}, {gpu: A100, driver: 580}]")
    result = machine.run("exec", "--force", "--", "nvcc", "-c", "async.cu", "-arch=sm_80")
    assert "T4" not in paste_fix(machine, result).expect(0, "A100 (8.0): native").said


def test_specialised_code_alone_is_no_success(machine):
    force(machine, "nvcc -c a.cu -arch=sm_90a").expect(1, "A100", "only a or f targets")
