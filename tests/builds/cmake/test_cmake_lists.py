"""The lists that users choose for CMake and for Torch, and the module without its program."""

import shutil

import pytest
from cmake_project import BARE, MODULE, Project, hide_the_program
from machine import REPOSITORY, program

BLACKWELL = "-DGPUARCH_GPUS=B200"


@pytest.fixture
def project(machine):
    return Project(machine)


@pytest.mark.parametrize(
    ("chosen", "torch"),
    [
        ("all-major", "|7.5;8.0;9.0;10.0;11.0;12.0+PTX|-arch=all-major>"),
        ("OFF", "|8.0;9.0+PTX|-gencode="),
    ],
)
def test_torch_gets_a_list_whatever_cmake_has(project, chosen, torch):
    project.configure(BARE, MODULE, f"-DCMAKE_CUDA_ARCHITECTURES={chosen}").expect(0, torch)


def test_with_native_torch_is_left_to_itself(project):
    body = BARE + 'if(DEFINED TORCH_CUDA_ARCH_LIST)\nmessage(FATAL_ERROR "defined")\nendif()\n'
    result = project.drop_the_fleet().configure(body, MODULE, "-DCMAKE_CUDA_ARCHITECTURES=native")
    result.expect(0, "<native||-arch=native>")


def test_torchs_list_from_the_project_or_the_environment(project):
    own = "set(TORCH_CUDA_ARCH_LIST 9.0a)\n"
    project.configure(own + BARE, MODULE).expect(1, "TORCH_CUDA_ARCH_LIST=9.0a", "A100 (8.0)")
    project.configure(BARE, TORCH_CUDA_ARCH_LIST="8.0 9.0a").expect(0, "kept your", "|8.0 9.0a|")
    replaced = project.configure(None, TORCH_CUDA_ARCH_LIST="9.0a")
    replaced.expect(0, "The environment's TORCH_CUDA_ARCH_LIST=9.0a", "|8.0;9.0+PTX|")
    project.configure(own + BARE, "-DGPUARCH_FORCE=ON").expect(0, "|8.0;9.0+PTX|")


def test_each_list_is_read_as_its_own_consumer_reads_it(project):
    project.configure(BARE, MODULE, BLACKWELL, "-DTORCH_CUDA_ARCH_LIST=10.0f").expect(0, "|10.0f|")
    project.configure(None, "-DTORCH_CUDA_ARCH_LIST=Hopper").expect(1, "B200 (10.0) is not served")
    family = project.configure(None, "-UTORCH*", "-DCMAKE_CUDA_ARCHITECTURES=100f-real")
    assert "10.0f" not in family.expect(0, "<100f-real|10.0a").said
    project.configure(None, "-DCMAKE_CUDA_ARCHITECTURES=7.5;10.0").expect(1, "not valid for CMake")


def test_clang_is_asked_for_its_targets(project):
    clang = f"-DCMAKE_CUDA_COMPILER={program('clang++')}"
    project.configure(BARE, MODULE, clang, "-DGPUARCH_GPUS=T4,A100").expect(0, "<75-real;80|")


def test_a_stated_toolkit_that_cmake_does_not_use(project):
    project.write("gpuarch.yaml", "groups: [{gpu: A100}]\npolicy: {cuda: '12.4'}")
    result = project.configure(BARE, MODULE, f"-DCMAKE_CUDA_COMPILER={project.machine.nvcc}")
    result.expect(0, "the inventory states CUDA 12.4, but the compiler is CUDA 13.")


@pytest.mark.parametrize("lack", ["no program", "a wrong program", "an older program"])
def test_without_the_program(project, lack):
    hide_the_program(project.machine)
    shutil.copytree(REPOSITORY / "cmake", project.source / "module/cmake")
    options = [f"-DCMAKE_MODULE_PATH={project.source}/module/cmake"]
    if lack == "a wrong program":
        options.append(f"-DGPUARCH_EXECUTABLE={program('true')}")
    if lack == "an older program":
        project.machine.write("../bin/gpuarch", "#!/bin/sh\necho gpuarch 0.2.0\n", executable=True)
    calls = "add_custom_target(a)\ngpuarch_target_architectures(a GPUS T4)\ngpuarch_check(a)\n"
    body = "set(CMAKE_CUDA_ARCHITECTURES 52)\n" + BARE + calls
    result = project.configure(body, *options).expect(1, "Cannot get the gpuarch program")
    assert result.stderr.count("CMake Error") == 1
    assert "list of your own" not in result.said
    assert ("is release 0.2.0, and this" in result.said) == (lack == "an older program")
    result = project.configure(None, "-DGPUARCH_OPTIONAL=ON").expect(
        0, "<52|5.2+PTX|", "left as they"
    )
    assert result.stderr.count("CMake Warning") == 1
