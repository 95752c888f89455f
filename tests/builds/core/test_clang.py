"""Real builds with clang as the CUDA compiler. The toolkit is CUDA 13, which needs clang 22."""

import pytest
from cmake_project import LIBRARY, MODULE, Project
from machine import program, tool
from projects import KERNEL

FLEET = ["-g", "A100,H100", "--driver", "595"]


@pytest.fixture
def clang():
    return program("clang++-22")


def test_its_flags_build_the_plan(machine, clang):
    machine.use_real_tools().write("a.cu", KERNEL)
    flags = machine.run(*FLEET, "--strict", "--nvcc", clang, "-f", "clang").expect(0).out.split()
    built = machine.run("exec", *FLEET, "--strict", "--", clang, *flags, "-c", "a.cu")
    built.expect(0, "the build followed the plan")
    assert machine.held_by("a.o") == "sm_80 sm_90 compute_90"


def test_what_is_planned_for_cmake_is_what_it_builds(machine, clang):
    project = Project(machine, "newest")
    body = f"include(GpuArchDetect)\nproject(demo CUDA)\n{LIBRARY}"
    project.configure(body, MODULE, f"-DCMAKE_CUDA_COMPILER={clang}").expect(0)
    plan = machine.run(*FLEET, "--nvcc", clang, "--for", "cudaarchs", "-f", "json").json
    assert project.built() == " ".join(target["name"] for target in plan["targets"])


def test_a_link_to_the_nvcc_of_its_toolkit_is_followed(machine, clang):
    (inner,) = tool("cuda-13.2/targets").iterdir()
    plan = [*FLEET, "--nvcc", clang, "-f", "json"]
    report = machine.use_real_tools().run(*plan, CUDAToolkit_ROOT=inner).expect(0).json
    assert report["toolkit"]["nvcc"] == str(tool("cuda-13.2/bin/nvcc").resolve())
