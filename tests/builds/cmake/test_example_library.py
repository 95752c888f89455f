"""examples/library, built by each kind of stranger. test_packages.py has those who use pip."""

import json

import pytest
from cmake_project import Project, hide_the_program
from machine import REPOSITORY

EXAMPLE = REPOSITORY / "examples/library"


@pytest.fixture
def project(machine):
    project = Project(machine).skip_compiler_detection()
    project.source = EXAMPLE
    return project


def test_with_a_gpu(project):
    project.machine.add_gpus("NVIDIA L4|8.9")
    assert project.configure().expect(0, "gpuarch: 89").stderr == ""
    project.build().expect(0, "NVIDIA L4", "native")
    assert project.built("libsquares.so") == "sm_89 compute_89"
    # As on a cluster, where the node that links has no GPU.
    (project.binary / "libsquares.so").unlink()
    project.machine.call(project.cmake, "--build", project.binary, FAKE_GPUS="").expect(0, "native")


def test_with_no_gpu(project):
    result = project.configure(None, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DGPUARCH_STRICT=ON")
    assert result.expect(0, "for GPUARCH_FALLBACK=7.5+").stderr == ""
    database = project.binary / "compile_commands.json"
    project.machine.run("check", "--strict", "--gpu", "7.5+", database).expect(0)


def test_a_packager_offline_on_a_host_with_another_gpu(project):
    hide_the_program(project.machine)
    project.machine.add_gpus("Tesla T4|7.5")
    result = project.configure(None, "-DCMAKE_CUDA_ARCHITECTURES=80-real;90-real")
    assert result.expect(0, "kept your").stderr == ""
    assert project.built("libsquares.so") == "sm_80 sm_90"
    assert not (project.binary / "CMakeFiles/gpuarch-program").exists()
    assert not (project.machine.root / "home/.cache/gpuarch/programs").exists()


def test_a_parent_project(machine):
    project = Project(machine).drop_the_fleet().skip_compiler_detection()
    machine.add_gpus("NVIDIA L4|8.9")
    body = f"""set(CMAKE_CUDA_ARCHITECTURES 86)
project(parent CUDA)
add_subdirectory("{EXAMPLE}" squares)
"""
    project.configure(body, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON").expect(0, "<86||>")
    (entry,) = json.loads((project.binary / "compile_commands.json").read_text())
    assert entry["command"].count("generate-code") == 1 and "sm_86" in entry["command"]
