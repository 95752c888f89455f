"""A project that was written against a release's CMake module configures in every later one."""

import os

import pytest
from machine import GPUARCH, REPOSITORY, program
from released import records, set_scene_for

START = "cmake_minimum_required(VERSION 3.18)\nproject(demo C)\ninclude(GpuArchDetect)\n"


@pytest.mark.parametrize("case", records("cmake"), ids=lambda case: " ".join(case["defines"]))
def test_variables_and_functions(machine, case):
    set_scene_for(machine, case)
    machine.env["PATH"] += os.pathsep + os.environ["PATH"]
    expected = case["gives"] or {}
    shown = "".join(f'message(STATUS "{n}=<{text}>")\n' for n, text in enumerate(expected))
    machine.write("main.c", "int main(void) { return 0; }\n")
    machine.write("CMakeLists.txt", START + case.get("body", "") + shown)
    defines = [
        f"CMAKE_MODULE_PATH={REPOSITORY}/cmake",
        "CMAKE_C_COMPILER_FORCED=ON",
        f"GPUARCH_EXECUTABLE={GPUARCH}",
        *case["defines"],
    ]
    result = machine.call(program("cmake"), "-B", "build", *(f"-D{each}" for each in defines))
    if not expected:
        result.expect(1, "gpuarch")
        return
    result.expect(0, *(f"{n}=<{value}>" for n, value in enumerate(expected.values())))
