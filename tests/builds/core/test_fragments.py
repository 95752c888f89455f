"""Each fragment really builds a .cu file, which then holds exactly the plan."""

import pytest
from machine import program
from projects import KERNEL

BUILDS = {
    "gencode": ("a.cu", KERNEL, "nvcc $(cat fragment) -c a.cu"),
    "env": ("a.cu", KERNEL, ". ./fragment; nvcc $NVCC_GENCODE -c a.cu"),
    "make": ("Makefile", "include fragment\na.o:\n\tnvcc $(CUDA_GENCODE) -c a.cu\n", "make"),
    "ninja": (
        "build.ninja",
        "include fragment\nrule cu\n  command = nvcc $cuda_gencode -c $in\nbuild a.o: cu a.cu\n",
        "ninja",
    ),
    "cmake": (
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.18)\nproject(a CUDA)\ninclude(./fragment)\n"
        "add_library(a STATIC a.cu)\n",
        "cmake -B b && cmake --build b && cp b/liba.a a.o",
    ),
}


@pytest.mark.parametrize("name", BUILDS)
def test_fragment_builds(machine, name):
    path, contents, command = BUILDS[name]
    program("ninja")
    machine.use_real_tools().write("a.cu", KERNEL)
    machine.write(path, contents)
    machine.run("-g", "T4,H100", "-f", name, "-o", "fragment").expect(0)
    machine.shell(command).expect(0)
    assert machine.held_by("a.o") == "sm_75 sm_90 compute_90"
