"""examples/library under the Windows CMake, for each kind of stranger.

Wine has no cl.exe, so CMake is told what it would find out about nvcc, and nothing is compiled.
"""

import re
from pathlib import Path

import pytest
from machine import GPUARCH, REPOSITORY
from wine import WINDOWS_TOOLS, windows_path

PACKAGES = WINDOWS_TOOLS / "site-packages"
CMAKE = PACKAGES / "cmake/data/bin/cmake.exe"
EXAMPLE = REPOSITORY / "examples/library"
SYSTEM = """set(CMAKE_HOST_SYSTEM_NAME Windows)
set(CMAKE_HOST_SYSTEM_PROCESSOR AMD64)
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_SYSTEM_LOADED 1)
"""
COMPILER = """set(CMAKE_CUDA_COMPILER "Z:{nvcc}")
set(CMAKE_CUDA_COMPILER_ID NVIDIA)
set(CMAKE_CUDA_COMPILER_VERSION 13.5.0)
set(CMAKE_CUDA_SIMULATE_ID MSVC)
set(CMAKE_CUDA_SIMULATE_VERSION 19.40)
set(MSVC_CUDA_ARCHITECTURE_ID x64)
set(CMAKE_CUDA_STANDARD_COMPUTED_DEFAULT 17)
set(CMAKE_CUDA_EXTENSIONS_COMPUTED_DEFAULT OFF)
set(CMAKE_CUDA_RUNTIME_LIBRARY_DEFAULT STATIC)
set(CMAKE_CUDA_SOURCE_FILE_EXTENSIONS cu)
set(CMAKE_CUDA_COMPILER_ENV_VAR CUDACXX)
set(CMAKE_CUDA_COMPILER_WORKS TRUE)
set(CMAKE_CUDA_COMPILER_LOADED 1)
set(CMAKE_RC_COMPILER "Z:{nvcc}")
"""


@pytest.fixture(autouse=True)
def build_folder(machine):
    machine.use_real_tools().put_on_path(PACKAGES / "bin")
    (about,) = PACKAGES.glob("cmake-*.dist-info")
    version = re.search(r"\d+\.\d+\.\d+", about.name)[0]
    machine.write(f"b/CMakeFiles/{version}/CMakeSystem.cmake", SYSTEM)
    compiler = COMPILER.format(nvcc=machine.nvcc)
    machine.write(f"b/CMakeFiles/{version}/CMakeCUDACompiler.cmake", compiler)
    machine.write("b/CMakeCache.txt", "CMAKE_PLATFORM_INFO_INITIALIZED:INTERNAL=1\n")


def configure(machine, source, *options):
    folders = ["-S", windows_path(source), "-B", "b", "-G", "Ninja"]
    return machine.call(CMAKE, *folders, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options).expect(0)


def compiled_for(machine):
    report = machine.run("check", "-g", "H100", "-f", "json", "b/compile_commands.json").json
    (compiles,) = report["compiles"]
    return " ".join(compiles["targets"])


def test_with_no_gpu_and_then_with_one(machine):
    machine.put_on_path(Path(GPUARCH).parent)
    assert configure(machine, EXAMPLE).expect(0, "for GPUARCH_FALLBACK=7.5+").stderr == ""
    machine.run("check", "--strict", "--gpu", "7.5+", "b/compile_commands.json").expect(0)
    machine.add_gpus("NVIDIA L4|8.9")
    configure(machine, EXAMPLE)
    assert compiled_for(machine) == "sm_89 compute_89"


def test_a_packager_offline(machine):
    result = configure(machine, EXAMPLE, "-DCMAKE_CUDA_ARCHITECTURES=80-real;90-real")
    assert result.expect(0, "unchecked").stderr == ""
    assert not (machine.work / "b/CMakeFiles/gpuarch-program").exists()
    assert compiled_for(machine) == "sm_80 sm_90"


def test_a_parent_project_whose_expression_loses_a_gpu(machine):
    machine.put_on_path(Path(GPUARCH).parent)
    parent = f"""cmake_minimum_required(VERSION 3.20)
set(CMAKE_CUDA_ARCHITECTURES 80)
project(parent CUDA)
add_subdirectory("Z:{EXAMPLE}" squares)
set_target_properties(squares PROPERTIES CUDA_ARCHITECTURES OFF GPU 90)
target_compile_options(squares PRIVATE -arch=sm_$<TARGET_PROPERTY:GPU>)
"""
    source = machine.write("my parent/CMakeLists.txt", parent).parent
    configure(machine, source, "-DGPUARCH_GPUS=A100").expect(0, "kept your", "will judge squares")
    machine.call(CMAKE, "--build", "b").expect(1, "squares.cu of target squares: A100 (8.0)")
