"""How the module gets its program from the source: fetched or copied, built once, and shared."""

import json
import shutil
import subprocess

import pytest
from cmake_project import BARE, MODULE, Project, copy_source, hide_the_program
from machine import REPOSITORY, program, tool

BUILDING = "Building gpuarch"
PLAN = "<80-real;90|"


@pytest.mark.parametrize("system", ["Linux", "Windows"])
def test_the_source_compiles_as_a_few_large_units(machine, system):
    """A static name that two files of one unit share would break every build by the module."""
    machine.use_real_tools()
    options = ["-DGPUARCH_QUICK_BUILD=ON", f"-DGPUARCH_DOWNLOADS={tool('libyaml.tar.gz').parent}"]
    if system == "Windows":
        compiler = f"-DCMAKE_C_COMPILER={program('x86_64-w64-mingw32-gcc')}"
        options += ["-DCMAKE_SYSTEM_NAME=Windows", compiler, "-DGPUARCH_SYSTEM_LIBYAML=OFF"]
    machine.call("cmake", "-S", REPOSITORY, "-B", "quick", "-G", "Ninja", *options).expect(0)
    compiles = json.loads((machine.work / "quick/compile_commands.json").read_text())
    commands = [each["command"] for each in compiles if "Unity" in each["file"]]
    assert 4 <= len(commands) <= 16
    # A macro that is defined twice is only a warning.
    results = [machine.shell(f"cd quick; {each} -fsyntax-only -Werror") for each in commands]
    errors = "".join(result.stderr for result in results)
    assert not errors, errors


def test_many_folders_that_fetch_it_at_once_build_it_once(machine):
    project = Project(machine, "3.18")
    hide_the_program(machine)
    copy_source(machine.work / "upstream")
    commit = "git -c user.name=test -c user.email=test@example.invalid commit -qm all"
    machine.shell(f"cd upstream; git init -qb main; git add .; {commit}").expect(0)
    project.write("cross.cmake", "set(CMAKE_SYSTEM_NAME Linux)\nset(CMAKE_C_COMPILER /cross/gcc)")
    project.write(
        "CMakeLists.txt",
        f"""cmake_minimum_required(VERSION 3.18)
project(demo NONE)
include(FetchContent)
FetchContent_Declare(gpuarch GIT_REPOSITORY "file://{machine.work}/upstream" GIT_TAG main)
FetchContent_MakeAvailable(gpuarch)
include(GpuArchDetect)
get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
message(STATUS "<${{CMAKE_CUDA_ARCHITECTURES}}|${{languages}}|${{CMAKE_BUILD_TYPE}}>")
""",
    )
    machine.env.update(CC="/cross/gcc", CFLAGS="-mcpu=cross")
    cross = f"-DCMAKE_TOOLCHAIN_FILE={project.source}/cross.cmake"
    command = [project.cmake, "-S", project.source, "-G", "Ninja", cross, "-B"]
    runs = [machine.start(*command, f"b{n}", stdout=subprocess.PIPE, text=True) for n in range(3)]
    outputs = [run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0, 0]
    assert all(f"{PLAN}NONE|>" in output for output in outputs)
    assert sum(BUILDING in output for output in outputs) == 1

    # A build folder outlives the cache.
    (cached,) = machine.root.glob("home/.cache/gpuarch/programs/*/gpuarch")
    shutil.move(cached, machine.work / "saved")
    assert BUILDING not in machine.call(*command, "b0").expect(0, PLAN).said

    # Neither a damaged program nor one from other source is taken.
    offline = ["-DGPUARCH_SYSTEM_LIBYAML=OFF", "-DFETCHCONTENT_FULLY_DISCONNECTED=ON"]
    local = ["b3", f"-DFETCHCONTENT_SOURCE_DIR_GPUARCH={machine.work}/upstream", *offline]
    cached.write_bytes((machine.work / "saved").read_bytes()[:4096])
    machine.call(*command, *local).expect(1, BUILDING, "forbids its download")
    shutil.move(machine.work / "saved", cached)
    assert BUILDING not in machine.call(*command, *local).expect(0, PLAN).said
    with (machine.work / "upstream/data/gpus.tsv").open("a") as table:
        table.write("# changed\n")
    machine.call(*command, *local).expect(1, BUILDING, "forbids its download")


def test_a_copy_in_the_tree_with_no_cache_and_the_ways_to_libyaml(machine):
    project = Project(machine, "newest", "Unix Makefiles")
    hide_the_program(machine)
    machine.env["XDG_CACHE_HOME"] = str(machine.write("not a folder", ""))
    copy_source(project.source / "third [party]")
    body = 'include("third [party]/cmake/GpuArchDetect.cmake")\nproject(demo NONE)\n'
    offline = ["-DGPUARCH_SYSTEM_LIBYAML=OFF", "-DGPUARCH_DOWNLOAD_LIBYAML=OFF"]
    project.configure(body, *offline).expect(1, "libyaml-dev")
    wrong = machine.write("libyaml.tar.gz", "something else")
    project.configure(None, f"-DGPUARCH_LIBYAML_SOURCE={wrong}").expect(1, "is not the archive")
    project.configure(None, f"-DGPUARCH_LIBYAML_SOURCE={tool('libyaml.tar.gz')}").expect(0, PLAN)
    assert BUILDING not in project.configure().expect(0, PLAN).said


def test_the_build_takes_as_many_jobs_as_the_person_allows(machine):
    project = Project(machine)
    hide_the_program(machine)
    script = f"""#!/bin/sh
case "$*" in "-j "*) echo "started with $*"; exit 1 ;; esac
exec {program("ninja")} "$@"
"""
    ninja = f"-DCMAKE_MAKE_PROGRAM={machine.write('ninja', script, executable=True)}"
    result = project.configure(BARE, MODULE, ninja, CMAKE_BUILD_PARALLEL_LEVEL=37)
    result.expect(1, "started with -j 37")


def test_libraries_that_each_bring_it(machine):
    project = Project(machine).drop_the_fleet()
    copy_source(project.source / "copy")
    fetch = f"""include(FetchContent)
FetchContent_Declare(gpuarch SOURCE_DIR "{REPOSITORY}")
FetchContent_MakeAvailable(gpuarch)
"""
    ways = {
        "A100": fetch,
        "L4": "set(CMAKE_MODULE_PATH elsewhere)\n" + fetch,
        "H100": f"function(get)\n{fetch}endfunction()\nget()\n",
        "T4": "add_subdirectory(../copy copy)\n",
        "A10": "set(CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR}/copy/cmake)\n",
    }
    body = "project(demo NONE)\nset(CMAKE_MODULE_PATH own)\n"
    for gpu, way in ways.items():
        show = f'message(STATUS "{gpu}=${{CMAKE_CUDA_ARCHITECTURES}}.")\n'
        own = f"{way}set(GPUARCH_FALLBACK {gpu})\ninclude(GpuArchDetect)\n{show}"
        project.write(f"{gpu}/CMakeLists.txt", own)
        body += f"add_subdirectory({gpu})\n"
    result = project.configure(body)
    result.expect(0, "A100=80.", "L4=89.", "H100=90.", "T4=75.", "A10=86.", "<||>")
    parents = project.configure("set(CMAKE_CUDA_ARCHITECTURES 100)\n" + body)
    parents.expect(0, *(f"{gpu}=100." for gpu in ways))
    planning = f"set(GPUARCH_FALLBACK B300)\ninclude({REPOSITORY}/cmake/GpuArchDetect.cmake)\n"
    project.configure(planning + body).expect(0, *(f"{gpu}=103." for gpu in ways))
