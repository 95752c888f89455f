from pathlib import Path

import pytest
from cmake_project import AFTER, BEFORE, BETWEEN, LIBRARY, MODULE, Project, hide_the_program
from machine import GPUARCH, tool


@pytest.mark.parametrize(
    ("version", "generator", "order"),
    [
        ("3.18", "Ninja", BEFORE),
        ("3.18", "Unix Makefiles", AFTER),
        ("system", "Ninja", AFTER),
        ("system", "Unix Makefiles", BETWEEN),
        ("newest", "Ninja", BETWEEN),
        ("newest", "Unix Makefiles", BEFORE),
    ],
)
def test_one_line_sets_the_architectures_and_follows_the_inventory(
    machine, version, generator, order
):
    project = Project(machine, version, generator)
    result = project.configure(order + LIBRARY, MODULE)
    result.expect(0, "<80-real;90|8.0;9.0+PTX|-gencode=arch=compute_80,code=sm_80;-gencode=")
    assert (result.stdout.count("gpuarch:"), result.stderr) == (1, "")
    assert project.built() == "sm_80 sm_90 compute_90"
    project.write("gpuarch.yaml", "groups: [{gpu: B200}]\npolicy: {require: tcgen05}")
    assert project.built() == "sm_100f"


@pytest.mark.parametrize("version", ["3.18", "system", "newest"])
def test_a_family_target_before_project(machine, version):
    project = Project(machine, version)
    project.configure(
        BEFORE + LIBRARY,
        MODULE,
        "-DGPUARCH_GPUS=B200;B300",
        "-DGPUARCH_MINIMAL=ON",
        "-DGPUARCH_REQUIRE=tcgen05",
    ).expect(0, "<100f-real|10.0a;10.3a|", "assumed driver")
    assert project.built() == "sm_100f"


@pytest.mark.parametrize(
    ("version", "order"), [("3.18", AFTER), ("system", BEFORE), ("newest", AFTER)]
)
def test_the_users_list_stays_and_is_checked(machine, version, order):
    project = Project(machine, version)
    project.configure(order, MODULE, CUDAARCHS="80;90-real").expect(0, "<80;90-real|8.0+PTX;9.0|")
    project.configure().expect(0, "kept your", "<80;90-real|")
    project.configure(None, "-DCMAKE_CUDA_ARCHITECTURES=75-real").expect(
        1, "A100 (8.0) is not served"
    )
    project.configure(None, "-DCMAKE_CUDA_ARCHITECTURES=75").expect(0, "<75|", "has no ready cubin")
    project.configure(None, "-UCMAKE_CUDA_ARCHITECTURES").expect(0, "<80-real;90|")


def test_the_projects_own_list_and_no_fleet(machine):
    project = Project(machine)
    own = "project(demo NONE)\nset(CMAKE_CUDA_ARCHITECTURES 80-real)\ninclude(GpuArchDetect)\n"
    project.configure(own, MODULE).expect(1, "H100 (9.0) is not served")
    (project.source / "gpuarch.yaml").unlink()
    project.configure().expect(0, "unchecked", "<80-real|")
    project.configure("project(demo NONE)\ninclude(GpuArchDetect)\n").expect(0, "No GPU is named")
    project.write("other #1 $x.yaml", "groups: [{gpu: A1000000}]")
    project.configure(None, "-DGPUARCH_INVENTORY=other #1 $x.yaml").expect(
        1, "other #1 $x.yaml:1:16"
    )


def test_it_asks_the_nvcc_that_cmake_uses(machine):
    project = Project(machine)
    project.write("toolchain.cmake", f'set(CMAKE_CUDA_COMPILER "{tool("cuda-12.0/bin/nvcc")}")')
    options = [MODULE, "-DGPUARCH_GPUS=V100", "-DCMAKE_TOOLCHAIN_FILE=toolchain.cmake"]
    project.configure(BEFORE + LIBRARY, *options).expect(0, "<70|")
    assert project.built() == "sm_70 compute_70"


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_one_targets_own_plan_and_the_gate(machine, generator):
    project = Project(machine, generator=generator).skip_compiler_detection()
    targets = """add_library(b SHARED a.cu)
gpuarch_target_architectures(b SELECT old PTX none)
gpuarch_check(b)
gpuarch_check(a)
"""
    project.configure(AFTER + LIBRARY + targets, MODULE).expect(0, "gpuarch: b: 80-real")
    assert (project.built("libb.so"), project.built()) == ("sm_80", "sm_80 sm_90 compute_90")
    lost = "set_target_properties(a PROPERTIES CUDA_ARCHITECTURES 80-real)\n"
    project.configure(AFTER + LIBRARY + targets + lost).expect(1, "target a: H100 (9.0)")
    project.configure(None, "-DGPUARCH_UNCHECKED_TARGETS=a").expect(0)
    for _ in range(2):
        assert "H100 (9.0) is not served" in project.build().said


def test_from_an_installed_prefix(machine):
    project = Project(machine)
    hide_the_program(machine)
    prefix = machine.work / "my prefix"
    machine.call("cmake", "--install", Path(GPUARCH).parent, "--prefix", prefix).expect(0)
    body = "project(demo NONE)\nfind_package(gpuarch 0.1 REQUIRED)\ninclude(GpuArchDetect)\n"
    project.configure(body, f"-DCMAKE_PREFIX_PATH={prefix}").expect(0, "<80-real;90|")
