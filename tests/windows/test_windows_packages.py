"""The .zip and the wheel, installed, serve a project under the Windows CMake."""

import re
import shutil
import subprocess
import sys

import pytest
from machine import REPOSITORY
from packed_code import write_packed_code
from wine import WINDOWS_TOOLS, windows_path

VERSION = (REPOSITORY / "VERSION").read_text().strip()
DIST = REPOSITORY / "dist"
PACKAGES = WINDOWS_TOOLS / "site-packages"
PROJECT = f"""cmake_minimum_required(VERSION 3.18)
project(demo NONE)
find_package(gpuarch {VERSION} REQUIRED)
include(GpuArchDetect)
message(STATUS "architectures: <${{CMAKE_CUDA_ARCHITECTURES}}>")
"""


@pytest.fixture(scope="module")
def packaged():
    subprocess.run([REPOSITORY / "scripts/package", "windows"], check=True)


def unpack_zip(machine):
    name = f"gpuarch-{VERSION}-windows-x86_64"
    shutil.unpack_archive(DIST / f"{name}.zip", machine.root / "My Tools")
    return machine.root / "My Tools" / name


def configure(machine, *options):
    machine.use_real_tools().put_on_path(PACKAGES / "bin")
    machine.write("project/CMakeLists.txt", PROJECT)
    cmake = PACKAGES / "cmake/data/bin/cmake.exe"
    return machine.call(cmake, "-S", "project", "-B", "build", "-G", "Ninja", *options)


def test_the_program_needs_only_windows_own_dlls(machine, packaged):
    program = unpack_zip(machine) / "bin/gpuarch.exe"
    headers = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", program], text=True)
    needed = {name.lower() for name in re.findall(r"DLL Name: (\S+)\.dll", headers)}
    assert {"kernel32"} <= needed <= {"advapi32", "bcrypt", "kernel32", "msvcrt", "shell32"}


def test_the_program_unpacks_by_itself(machine):
    names = write_packed_code(machine)
    report = machine.run("check", "--gpu", "H100", "--format", "json", *names).json
    assert (len(report["files"]), report["unread"]) == (len(names), [])


def test_the_zip(machine, packaged):
    machine.put_on_path(unpack_zip(machine) / "bin")
    configure(machine, "-DGPUARCH_GPUS=T4;A100").expect(0, "architectures: <75-real;80>")
    configure(machine, "-DGPUARCH_GPUS=V100").expect(1, "V100")


def test_the_wheel(machine, packaged):
    wheel = DIST / f"gpuarch-{VERSION}-py3-none-win_amd64.whl"
    environment = machine.root / "venv"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-deps"]
    subprocess.run([*pip, "--platform", "win_amd64", "--target", environment, wheel], check=True)
    assert (environment / "gpuarch/__main__.py").exists()
    # On Windows, pip gives the folder of programs this name.
    machine.put_on_path((environment / "bin").rename(environment / "Scripts"))
    result = configure(
        machine, "-DGPUARCH_GPUS=L4", f"-DCMAKE_PREFIX_PATH={windows_path(environment)}"
    )
    result.expect(0, "architectures: <89>")
