"""What the module takes first: a person's list, a named fleet, the visible GPUs, the fallback."""

import pytest
from cmake_project import AFTER, BARE, LIBRARY, MODULE, Project, hide_the_program
from machine import REPOSITORY

PACKAGERS_LIST = "-DCMAKE_CUDA_ARCHITECTURES=80;90"
USERS_INVENTORY = "../home/.config/gpuarch/gpuarch.yaml"


@pytest.fixture
def project(machine):
    return Project(machine).drop_the_fleet()


def test_the_order(project):
    stated = "set(GPUARCH_FALLBACK 8.0-8.6)\n" + BARE
    result = project.configure(stated, MODULE).expect(0, "<80-real;86|", "no GPU is named")
    assert result.stderr == ""
    project.machine.add_gpus("Tesla T4|7.5")
    project.configure().expect(0, "<75|")
    project.configure(None, "-DGPUARCH_GPUS=T4;L4").expect(0, "<75-real;89|")
    project.configure(None, "-DCMAKE_CUDA_ARCHITECTURES=75;86").expect(0, "<75;86|")


def test_the_default_fallback_warns_and_its_advice_works(project):
    result = project.configure(BARE + "include(GpuArchDetect)\n", MODULE)
    result.expect(0, "<75-real;80-real;", "-DGPUARCH_GPUS=8.0+.")
    assert result.stderr.count("CMake Warning") == 1
    project.configure(None, "-DGPUARCH_STRICT=ON").expect(1, "No GPU is named or visible")
    assert project.configure(None, "-DGPUARCH_GPUS=8.0+").expect(0, "<80-real;").stderr == ""
    project.configure(None, "-UGPUARCH_GPUS", GPUARCH_FALLBACK="L4").expect(0, "<89|")


@pytest.mark.parametrize("source", ["visible", "the user's inventory"])
def test_a_fleet_that_was_not_named_only_warns_of_a_list(project, source):
    if source == "visible":
        project.machine.add_gpus("Tesla T4|7.5")
    else:
        project.machine.write(USERS_INVENTORY, "groups: [{gpu: T4}]")
    result = project.configure(BARE, MODULE, PACKAGERS_LIST, TORCH_CUDA_ARCH_LIST="9.0")
    result.expect(0, "<80;90|9.0|", "T4 (7.5) is not served", "CMake Warning")
    assert "error" not in result.stderr
    project.configure(None, "-DGPUARCH_STRICT=ON").expect(1, "T4 (7.5) is not served")
    project.configure(None, "-UGPUARCH_STRICT", "-DGPUARCH_GPUS=T4").expect(1, "is not served")


def test_the_targets_of_a_packager_on_a_host_with_another_gpu(project):
    project.skip_compiler_detection().machine.add_gpus("Tesla T4|7.5")
    body = f"""{AFTER}{LIBRARY}gpuarch_target_architectures(a REQUIRE bf16)
gpuarch_check(a)
add_library(b EXCLUDE_FROM_ALL a.cu)
set_property(TARGET b PROPERTY CUDA_ARCHITECTURES 90)
"""
    result = project.configure(body, MODULE, "-DCMAKE_CUDA_ARCHITECTURES=80-real")
    result.expect(0, "a: kept your", "target b: Tesla T4 (7.5) is not served")
    project.build().expect(0, "liba.a did not pass the check")
    assert project.built() == "sm_80"


@pytest.mark.parametrize("chosen", ["80;90", "75-virtual;90a-real;120", "all-major", "100f-real"])
def test_a_list_has_the_same_flags_without_the_program(project, chosen):
    def spellings():
        result = project.configure(BARE, MODULE, f"-DCMAKE_CUDA_ARCHITECTURES={chosen}")
        assert "Building" not in result.expect(0, "unchecked").said
        _, torch, gencode = result.stdout.split("<")[1].split(">")[0].split("|")
        return torch, set(gencode.split(";"))

    torch, gencode = spellings()
    hide_the_program(project.machine)
    only_the_program_can_spell = chosen in ("all-major", "100f-real")
    assert spellings() == ("" if only_the_program_can_spell else torch, gencode)


def test_a_cross_build_ignores_the_gpus_of_this_machine(project):
    project.machine.add_gpus("Tesla T4|7.5")
    cross = ["-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=aarch64"]
    result = project.configure(BARE, MODULE, *cross, "-DGPUARCH_FALLBACK=8.6-8.9")
    result.expect(0, "<86-real;87-real;89|")


def test_a_target_that_selects_is_not_stopped_by_a_gpu_beside_the_inventory(project):
    inventory = f"-DGPUARCH_INVENTORY={REPOSITORY}/examples/cluster.yaml"
    body = """add_custom_target(a)
add_custom_target(b)
gpuarch_target_architectures(a SELECT hopper REQUIRE wgmma)
gpuarch_target_architectures(b SELECT hopper)
"""
    result = project.configure(BARE + body, MODULE, inventory, "-DGPUARCH_GPUS=L4;H200")
    result.expect(0, "a is not for L4,", "gpuarch: a: 90a-real", "gpuarch: b: 89-real;90")


def test_settings_that_would_mislead(project):
    project.configure(BARE, MODULE, "-DGPUARCH_CUDA=12.4").expect(1, "CMAKE_CUDA_COMPILER")
    uncovered = ["-DGPUARCH_GPUS=T4;A100", "-DGPUARCH_ALLOW_UNCOVERED=ON", PACKAGERS_LIST]
    result = project.configure(None, "-UGPUARCH_CUDA", *uncovered).expect(0, "is not served")
    assert "serves the fleet" not in result.said


def test_gpus_that_are_cached_after_the_include(project):
    late = BARE + 'set(GPUARCH_GPUS L4 CACHE STRING "")\n'
    project.configure(late, MODULE).expect(1, "GPUARCH_GPUS was set after")


def test_an_inventory_of_the_environment_that_hides_the_projects(project):
    project.write("gpuarch.yaml", "groups: [{gpu: T4}]")
    named = project.machine.write("site.yaml", "groups: [{gpu: L4}]")
    project.configure(BARE, MODULE, GPUARCH_INVENTORY=named).expect(0, "<89|", "gpuarch.yaml")


def test_a_parents_list_that_equals_the_default_of_cmake(project):
    project.skip_compiler_detection().machine.add_gpus("NVIDIA H100|9.0")
    project.configure(AFTER, MODULE).expect(0, "<90|")
    own = "project(demo CUDA)\nset(CMAKE_CUDA_ARCHITECTURES 75)\ninclude(GpuArchDetect)\n"
    project.configure(own).expect(0, "<75|")
    assert "ARCHITECTURES:STRING=75\n" in (project.binary / "CMakeCache.txt").read_text()


def test_a_list_on_the_command_line_comes_before_cudaarchs(project):
    result = project.configure(AFTER, MODULE, "-DCMAKE_CUDA_ARCHITECTURES=75", CUDAARCHS="90")
    result.expect(0, "<75|")


def test_the_advice_to_remove_a_list_fits_its_origin(project):
    result = project.configure(BARE, MODULE, "-DGPUARCH_GPUS=T4", CUDAARCHS="90")
    result.expect(1, "unset CUDAARCHS in the environment and configure with -UCMAKE_CUDA_ARCH")
    project.configure().expect(1, "choose, configure with -UCMAKE_CUDA_ARCHITECTURES.")
    project.configure(None, "-UCMAKE_CUDA_ARCHITECTURES").expect(0, "<75|")
    result = project.configure("set(CMAKE_CUDA_ARCHITECTURES 90)\n" + BARE)
    result.expect(1, "choose, remove the project's set(CMAKE_CUDA_ARCHITECTURES).")


def test_a_target_for_other_gpus_does_not_warn_of_the_visible_one(project):
    project.machine.add_gpus("Tesla T4|7.5")
    call = BARE + "add_custom_target(a)\ngpuarch_target_architectures(a GPUS 9.0 {})\n"
    result = project.configure(call.format("REQUIRE wgmma STRICT"), MODULE)
    assert result.expect(0, "a: 90a-real").stderr == ""
    project.configure(call.format("LOCAL")).expect(0, "a: 75-real;90")
    result = project.configure(BARE, "-DGPUARCH_GPUS=9.0")
    result.expect(0, "will not run the result", "-DGPUARCH_LOCAL=ON")
    project.configure(None, "-DGPUARCH_LOCAL=ON").expect(0, "<75-real;90|")


def test_a_fallback_beside_a_required_feature(project):
    body = "set(GPUARCH_REQUIRE bf16)\n" + BARE
    project.configure("set(GPUARCH_FALLBACK 7.5+)\n" + body, MODULE).expect(1, "it lacks bf16")
    project.configure("set(GPUARCH_FALLBACK all)\n" + body).expect(0, "<80-real;")


def test_an_inventory_that_appears_in_a_folder_with_brackets(project):
    project.source = project.source.rename(project.source.with_name("project [2]"))
    project.configure(BARE, MODULE, "-DGPUARCH_FALLBACK=H100").expect(0, "<90|")
    project.write("gpuarch.yaml", "groups: [{gpu: T4}]")
    project.build().expect(0, "<75|")
