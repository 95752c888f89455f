"""The judgement of each target's real architectures when configuring ends, and GPUARCH_FORCE."""

import json
import re

import pytest
from cmake_project import AFTER, INVENTORY, LIBRARY, MODULE, Project
from machine import REPOSITORY
from projects import KERNEL

PLAN = "sm_80 sm_90 compute_90"
OFF = "set(CMAKE_CUDA_ARCHITECTURES OFF)\n"
HOPPER = "-gencode=arch=compute_90,code=sm_90"
# Each is a way in which real projects give the target `a` code for the H100 alone.
LOSING_THE_A100 = [
    "set(CMAKE_CUDA_ARCHITECTURES 90)\n" + LIBRARY,
    LIBRARY + "set_property(TARGET a PROPERTY CUDA_ARCHITECTURES 90-real)\n",
    OFF + LIBRARY + 'string(APPEND CMAKE_CUDA_FLAGS " -gencode arch=compute_90,code=sm_90")\n',
    OFF + LIBRARY + 'set(CMAKE_BUILD_TYPE Release)\nset(CMAKE_CUDA_FLAGS_RELEASE "-arch sm_90")\n',
    OFF + LIBRARY + f"target_compile_options(a PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:{HOPPER}>)\n",
    OFF + LIBRARY + 'target_compile_options(a PRIVATE -O2 "SHELL:-arch sm_90")\n',
    OFF
    + LIBRARY
    + f"""add_library(inner INTERFACE)
target_compile_options(inner INTERFACE $<BUILD_INTERFACE:{HOPPER}>)
add_library(outer INTERFACE)
target_link_libraries(outer INTERFACE inner)
target_link_libraries(a PRIVATE outer)
""",
    OFF + LIBRARY + "set_source_files_properties(a.cu PROPERTIES COMPILE_FLAGS -arch=sm_90)\n",
    """add_library(a STATIC a.cpp)
set_source_files_properties(a.cpp PROPERTIES LANGUAGE CUDA)
cmake_language(DEFER CALL set_property TARGET a PROPERTY CUDA_ARCHITECTURES 90)
""",
]
EXPORT = "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"


def compiled_for(project):
    """What CMake really generated, which the module's own account must agree with."""
    database = project.binary / "compile_commands.json"
    report = project.machine.run("check", "-g", "H100", "-f", "json", database).json
    return {" ".join(compiles["targets"]) for compiles in report["compiles"]}


@pytest.mark.parametrize("version", ["system", "newest"])
def test_each_way_to_lose_a_gpu_fails_and_force_mends_it(machine, version):
    project = Project(machine, version).skip_compiler_detection()
    body = AFTER
    for number, way in enumerate(LOSING_THE_A100):
        own = way.replace("(a ", f"(t{number} ").replace(" a ", f" t{number} ")
        project.write(f"d{number}/CMakeLists.txt", own)
        project.write(f"d{number}/a.cu", KERNEL)
        project.write(f"d{number}/a.cpp", KERNEL)
        body += f"add_subdirectory(d{number})\n"
    result = project.configure(body, MODULE, EXPORT)
    result.expect(1, "A100 (8.0) is not served", "GPUARCH_FORCE")
    described = project.binary / "CMakeFiles/gpuarch-targets.json"
    report = machine.run("check", "-g", "A100", "-f", "json", described).json
    failing = [
        source.split()[-1]
        for compiles in report["compiles"]
        for source in compiles["sources"]
        if compiles["groups"][0]["verdict"] == "fails"
    ]
    literal = [number for number, way in enumerate(LOSING_THE_A100) if "$<" not in way]
    assert sorted(failing) == [f"t{number}" for number in literal]
    assert "will judge t4, t6 before the first compile" in result.said

    project.configure(None, "-DGPUARCH_FORCE=ON").expect(0, "gave the plan to t0, t1")
    assert compiled_for(project) == {PLAN}


def test_what_is_no_loss_passes(machine):
    project = Project(machine).skip_compiler_detection()
    body = f"""{LIBRARY}
set_property(TARGET a PROPERTY CUDA_ARCHITECTURES 80-real)
target_compile_options(a PRIVATE {HOPPER} "$<$<COMPILE_LANGUAGE:CUDA>:-G;-Xcompiler=-march=native>")
add_library(planned STATIC a.cu)
gpuarch_target_architectures(planned SELECT old)
add_custom_target(listing SOURCES a.cu)
"""
    result = project.configure(AFTER + body, MODULE).expect(0, "the project chose for a, and")
    assert result.stderr == ""

    hopper = "(hopper a.cu)\nset_property(TARGET hopper PROPERTY CUDA_ARCHITECTURES 90a-real)\n"
    for others in ("", body):
        result = project.configure(f"{AFTER}{others}add_library{hopper}")
        result.expect(0, "target hopper: A100 (8.0) cannot run sm_90a; assumed")
        assert "passed the check" not in result.said
    project.configure(f"{AFTER}{body}add_executable{hopper}").expect(1, "target hopper: A100")
    project.configure(None, "-DGPUARCH_FORCE=ON").expect(0, "`f` architectures from hopper.")
    project.configure(None, "-DGPUARCH_FORCE=OFF", "-DGPUARCH_UNCHECKED_TARGETS=hopper").expect(0)


# Only CMake knows what each of these gives the target `a`, where GPU is a number.
TOLD_BY_CMAKE = [
    """set_property(TARGET a PROPERTY X GPU)
target_compile_options(a PRIVATE -arch=sm_$<TARGET_PROPERTY:X>)""",
    "add_definitions(-arch=sm_GPU)",
    """set_target_properties(a PROPERTIES CUDA_ARCHITECTURES 120-real X -arch=sm_GPU)
target_compile_options(a PRIVATE $<TARGET_PROPERTY:X>)""",
    """add_library(a_on INTERFACE)
add_library(a_off INTERFACE)
target_compile_options(a_on INTERFACE -arch=sm_GPU)
target_compile_options(a_off INTERFACE -arch=sm_50)
target_link_libraries(a PRIVATE $<IF:$<STREQUAL:x,x>,a_on,a_off>)""",
]


@pytest.mark.parametrize(
    ("version", "generator"), [("system", "Unix Makefiles"), ("newest", "Ninja")]
)
def test_expressions_are_judged_before_the_first_compile(machine, version, generator):
    project = Project(machine, version, generator).skip_compiler_detection()
    project.write("gpuarch.yaml", "groups: [{gpu: A100, driver: 595}]")
    body = AFTER + OFF
    for number, way in enumerate(TOLD_BY_CMAKE):
        own = re.sub(r"\ba(?=[ _])", f"t{number}", LIBRARY + way.replace("GPU", "${GPU}"))
        project.write(f"d{number}/CMakeLists.txt", own)
        project.write(f"d{number}/a.cu", KERNEL)
        body += f"add_subdirectory(d{number})\n"
    result = project.configure(body, MODULE, "-DGPU=90").expect(0, "will judge t0, t1, t2, t3")
    assert "passed" not in result.said
    for _ in range(2):
        result = project.build()
        assert result.status != 0
        assert all(f"a.cu of target t{n}" in result.said for n in range(len(TOLD_BY_CMAKE)))
    assert not list(project.binary.glob("d*/**/*.o"))

    project.configure(None, "-DGPU=80").expect(0)
    build = [project.cmake, "--build", project.binary, "--target", "t0"]
    machine.call(*build).expect(0, "that CMake generated passed the check")
    assert "Judging" not in machine.call(*build).expect(0).said


@pytest.mark.parametrize(
    ("way", "status"),
    [
        ("add_definitions(-arch=sm_90)", 1),
        ("add_compile_options(-arch=sm_90)", 1),
        ("set(CMAKE_CUDA_FLAGS -arch=sm_90)", 0),
        (OFF + "set(CMAKE_CUDA_FLAGS -arch=sm_80)\nadd_definitions(-arch=sm_90)", 1),
    ],
)
def test_the_last_arch_flag_replaces_the_others(machine, way, status):
    project = Project(machine).skip_compiler_detection()
    body = f"{AFTER}{way}\n{LIBRARY}"
    project.configure(body, MODULE, "-DCMAKE_CUDA_ARCHITECTURES=all-major").expect(0)
    result = project.build().expect(status)
    assert ("target a: A100 (8.0) is not served" in result.said) == bool(status)


def test_a_source_that_an_expression_leaves_out_is_not_judged(machine):
    project = Project(machine).skip_compiler_detection()
    project.write("b.cu", KERNEL)
    body = """add_library(a STATIC a.cu $<$<BOOL:${WITH_B}>:b.cu>)
set_property(TARGET a PROPERTY CUDA_ARCHITECTURES 90-real)
set_property(SOURCE a.cu PROPERTY COMPILE_OPTIONS -arch=sm_80)
"""
    project.configure(AFTER + body, MODULE, "-DWITH_B=ON").expect(0)
    project.build().expect(1, "b.cu of target a: A100 (8.0)")
    project.configure(None, "-DWITH_B=OFF").expect(0)
    project.build().expect(0)


def test_the_inventory_accepts_a_target_that_is_for_one_gpu(machine):
    project = Project(machine).skip_compiler_detection()
    body = f"""{AFTER}{LIBRARY}add_library(hopper SHARED a.cu)
set_property(TARGET hopper PROPERTY CUDA_ARCHITECTURES 90-real)
gpuarch_check(hopper)
"""
    project.configure(body, MODULE).expect(1, "target hopper: A100 (8.0)")
    accept = "accept:\n  - {file: '*hopper*', reason: loaded on an H100 alone}\n"
    project.write("gpuarch.yaml", INVENTORY + accept)
    project.configure().expect(0)
    build = [project.cmake, "--build", project.binary, "--target", "hopper"]
    machine.call(*build).expect(0, "loaded on an H100 alone")


def test_cxx_sources_that_a_wrapper_compiles_for_gpus(machine):
    project = Project(machine)
    project.write("a.cpp", "")
    body = """project(demo CXX)
include(GpuArchDetect)
add_library(a STATIC a.cpp)
target_compile_options(a PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-arch=sm_90>)
"""
    project.configure(body, MODULE, "-DGPUARCH_FORCE=ON").expect(0)
    project.build().expect(1, "a.cpp of target a: A100 (8.0)")
    literal = body.replace("$<$<COMPILE_LANGUAGE:CXX>:-arch=sm_90>", "-arch=sm_90")
    project.configure(literal).expect(1, "target a: A100 (8.0)")


def test_each_configuration_is_judged(machine):
    project = Project(machine, generator="Ninja Multi-Config").skip_compiler_detection()
    options = "target_compile_options(a PRIVATE -arch=$<IF:$<CONFIG:Release>,sm_90,sm_80>)\n"
    project.configure(AFTER + OFF + LIBRARY + options, MODULE).expect(0)
    project.build().expect(1, "target a: A100 (8.0)")
    literal = "set(CMAKE_CUDA_FLAGS -arch=sm_80)\nset(CMAKE_CUDA_FLAGS_RELEASE -arch=sm_50)\n"
    project.configure(AFTER + OFF + LIBRARY + literal).expect(1, "sm_50")


def test_someone_elses_project_with_the_users_inventory(machine):
    project = Project(machine).skip_compiler_detection()
    (project.source / "gpuarch.yaml").unlink()
    machine.write("../sysroot/etc/gpuarch/gpuarch.yaml", "groups: [{gpu: A100}]")
    theirs = "project(demo CUDA)\nset(CMAKE_CUDA_ARCHITECTURES 90)\n" + LIBRARY
    inject = f"-DCMAKE_PROJECT_INCLUDE={REPOSITORY}/cmake/GpuArchDetect.cmake"
    project.configure(theirs, inject).expect(1, "target a: A100 (8.0) is not served")
    project.configure(None, "-DGPUARCH_FORCE=ON").expect(0)
    assert project.built() == "sm_80 compute_80"
    machine.write("../home/.config/gpuarch/gpuarch.yml", "groups: [{gpu: L4}]")
    assert project.built() == "sm_89 compute_89"


def test_cmake_3_18_says_that_it_cannot(machine):
    project = Project(machine, "3.18")
    body = "project(demo NONE)\ninclude(GpuArchDetect)\n"
    project.configure(body, MODULE).expect(0, "could not judge each target's architectures")
    project.configure(None, "-DGPUARCH_FORCE=ON").expect(1, "needs CMake 3.19")


def test_text_in_flags_stays_text(machine):
    project = Project(machine).skip_compiler_detection()
    odd = r"""target_compile_options(a PRIVATE [[-DX="a \ b"]] [[-DY=it's]] -arch=sm_90)"""
    project.configure(f"{AFTER}{OFF}{LIBRARY}{odd}\n", MODULE).expect(1, "(sm_90 compute_90)")
    assert json.loads((project.binary / "CMakeFiles/gpuarch-targets.json").read_text())


def test_a_device_link_and_a_late_fleet(machine):
    project = Project(machine).skip_compiler_detection()
    body = f"""{AFTER}{LIBRARY}
set_property(TARGET a PROPERTY CUDA_SEPARABLE_COMPILATION ON)
add_library(linked SHARED a.h)
target_link_libraries(linked a)
set_target_properties(linked PROPERTIES CUDA_ARCHITECTURES 90 LINKER_LANGUAGE CUDA)
"""
    project.write("a.h", "")
    project.configure(body, MODULE).expect(1, "device link of target linked: A100")
    assert "was set after" not in project.configure(None, "-DGPUARCH_FORCE=ON").expect(0).said
    project.configure(body + "set(GPUARCH_GPUS T4)\n").expect(1, "GPUARCH_GPUS was set after")


def test_what_is_out_of_sight_is_named(machine):
    project = Project(machine).skip_compiler_detection()
    project.write(
        "sub/CMakeLists.txt",
        f"""include(GpuArchDetect)
include(ExternalProject)
ExternalProject_Add(theirs SOURCE_DIR ${{CMAKE_SOURCE_DIR}})
add_custom_command(OUTPUT k.o COMMAND nvcc -arch=sm_90 -c ../a.cu -o k.o)
add_library(by_hand STATIC ../a.cu k.o)
{OFF}add_definitions(-arch=sm_90)
add_library(defined STATIC ../a.cu)
""",
    )
    result = project.configure(f"project(demo CUDA)\nadd_subdirectory(sub)\n{LIBRARY}", MODULE)
    result.expect(0, "judges, but did not plan, a:", "external projects of theirs, by_hand;")
    result.expect(0, "will judge defined before the first compile")


def test_a_named_fleet_holds_for_a_parent_that_does_not_include_the_module(machine):
    project = Project(machine).skip_compiler_detection().drop_the_fleet()
    project.write("sub/CMakeLists.txt", "include(GpuArchDetect)\nadd_library(b STATIC ../a.cu)\n")
    body = f"project(demo CUDA)\nadd_subdirectory(sub)\n{LOSING_THE_A100[1]}"
    project.configure(body, MODULE, "-DGPUARCH_FALLBACK=A100").expect(0, "nor judged a:")
    result = project.configure(None, "-DGPUARCH_GPUS=A100").expect(1, "target a: A100")
    (advice,) = re.findall(r'"(-DCMAKE_PROJECT_INCLUDE=.*)"', result.stderr)
    project.configure(None, advice, "-DGPUARCH_FORCE=ON").expect(0, "gave the plan to a")


@pytest.mark.parametrize("flag", ["-arch=sm_90", "$<1:-arch=sm_90>"])
def test_an_accepted_target_is_told_of_and_excuses_no_other(machine, flag):
    project = Project(machine).skip_compiler_detection()
    project.write("gpuarch.yaml", INVENTORY + 'accept: [{file: "*hopper*", reason: by design}]\n')

    def judged(*targets):
        body = f"{AFTER}{OFF}add_compile_options({flag})\n"
        body += "".join(f"add_library({target} STATIC a.cu)\n" for target in targets)
        result = project.configure(body, MODULE, "-DGPUARCH_STRICT=ON")
        return project.build() if "will judge" in result.said else result

    result = judged("hopper").expect(0)
    assert re.search(r"\(accepted: [^()]*target hopper: A100", result.said)
    assert re.search(r"error: [^:]*target other: A100", judged("hopper", "other").expect(1).said)


@pytest.mark.parametrize("version", ["system", "newest"])
def test_the_targets_of_findcuda(machine, version):
    project = Project(machine, version)
    start = "project(demo CXX)\ninclude(GpuArchDetect)\nfind_package(CUDA REQUIRED)\n"
    library = 'cuda_add_library(a a.cu OPTIONS "-O2\n  -gencode arch=compute_90,code=sm_90")\n'
    project.configure(start + library, MODULE).expect(1, "target a: A100", "CUDA_NVCC_FLAGS")
    fix = "list(APPEND CUDA_NVCC_FLAGS ${GPUARCH_GENCODE})\n"
    project.configure(start + fix + library, "-DGPUARCH_STRICT=ON").expect(0, "chose for a, and")
    elsewhere = "set(CUDA_GENERATED_OUTPUT_DIR ${CMAKE_BINARY_DIR}/objects)\n"
    project.configure(start + elsewhere + library).expect(1, "cannot tell the architectures of a,")
