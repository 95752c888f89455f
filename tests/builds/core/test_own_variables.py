"""Small projects that take their lists as real ones do end with the fleet's code."""

import pytest
from machine import program
from projects import KERNEL

# It does arithmetic on each entry, and adds PTX for the last.
COUNTING = """cmake_minimum_required(VERSION 3.18)
project(bitsandbytes LANGUAGES CXX)
set(COMPUTE_CAPABILITY 75 CACHE STRING "")
foreach(entry IN LISTS COMPUTE_CAPABILITY)
  math(EXPR last "${entry} + 0")
  list(APPEND own "${last}-real")
endforeach()
enable_language(CUDA)
add_library(a STATIC a.cu)
set_property(TARGET a PROPERTY CUDA_ARCHITECTURES ${own} "${last}-virtual")
"""

# It copies the list before CMake has looked at CUDAARCHS.
COPYING = """cmake_minimum_required(VERSION 3.18)
project(Gromacs LANGUAGES CXX)
set(own ${CMAKE_CUDA_ARCHITECTURES})
if(NOT own)
  set(own 75)
endif()
enable_language(CUDA)
add_library(a STATIC a.cu)
set_property(TARGET a PROPERTY CUDA_ARCHITECTURES ${own})
"""

ONE_NUMBER = """GPU_COMPUTE_CAPABILITY ?= 75
a.o: a.cu
\tnvcc -arch=sm_$(GPU_COMPUTE_CAPABILITY) -c a.cu
"""


@pytest.mark.parametrize("listing", [COUNTING, COPYING], ids=["counting", "copying"])
def test_a_recognised_cmake_project_builds_the_plan(machine, listing):
    machine.use_real_tools().write("a.cu", KERNEL)
    machine.write("CMakeLists.txt", listing)
    result = machine.run("exec", "--strict", "-g", "A100,H100", "--", "cmake", "-B", "b")
    result.expect(0, "recognised by")
    machine.call("cmake", "--build", "b").expect(0)
    assert machine.held_by("b/liba.a") == "sm_80 sm_90 compute_90"


def test_a_makefile_gets_the_one_architecture_that_serves_all(machine):
    program("make")
    machine.use_real_tools().write("a.cu", KERNEL)
    machine.write("Makefile", ONE_NUMBER)
    machine.run("exec", "--strict", "-g", "L40S,A100", "--", "make").expect(0)
    assert machine.held_by("a.o") == "sm_80 compute_80"
