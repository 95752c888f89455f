"""The module on a project with a list of its own, whose program then runs on the GPU."""

from machine import REPOSITORY
from projects import write_program

PROJECT = """cmake_minimum_required(VERSION 3.19)
project(demo CUDA)
set(CMAKE_CUDA_ARCHITECTURES 120-real)
add_executable(app first.cu second.cu)
"""


def test_the_refused_list_does_not_run_and_the_forced_one_does(machine, gpu):
    write_program(machine)
    lost = "75-real" if gpu["cc"].startswith("12.") else "120-real"
    machine.write("CMakeLists.txt", PROJECT.replace("120-real", lost))
    configure = ["cmake", "-B", "b"]
    inject = f"-DCMAKE_PROJECT_INCLUDE={REPOSITORY}/cmake/GpuArchDetect.cmake"
    machine.call(*configure, inject).expect(1, "target app:", "is not served")

    machine.call(*configure, "-DGPUARCH_UNCHECKED_TARGETS=app").expect(0)
    machine.call("cmake", "--build", "b").expect(0)
    assert "cudaErrorNoKernelImageForDevice" in machine.call("b/app").out

    machine.call(*configure, "-DGPUARCH_UNCHECKED_TARGETS=", "-DGPUARCH_FORCE=ON").expect(0)
    machine.call("cmake", "--build", "b").expect(0)
    assert machine.call("b/app").expect(0).out.split() == [gpu["number"] + "0"] * 2
