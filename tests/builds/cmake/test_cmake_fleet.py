"""A fleet that the environment names, which must outlast that environment."""

import shutil

from cmake_project import AFTER, LIBRARY, MODULE, Project


def test_an_inventory_from_the_environment_is_remembered(machine):
    project = Project(machine)
    body = "project(demo NONE)\ninclude(GpuArchDetect)\n"
    named = machine.write("other.yaml", "groups: [{gpu: L4}]")
    project.configure(body, MODULE, GPUARCH_INVENTORY=named).expect(0, "<89|")
    project.configure().expect(0, "<89|", "which the environment named earlier")
    project.configure(None, "-UGPUARCH_REMEMBERED_INVENTORY").expect(0, "<80-real;90|")


def test_the_module_gets_the_fleet_of_exec(machine):
    project = Project(machine)
    (project.source / "gpuarch.yaml").unlink()
    body = f"cmake_minimum_required(VERSION 3.18)\n{AFTER}{LIBRARY}gpuarch_check(a)\n"
    project.write("CMakeLists.txt", body)
    configure = [project.cmake, "-S", project.source, "-B", project.binary, "-G", "Ninja", MODULE]
    cache = machine.work / "cache"
    result = machine.run("exec", "-g", "L4", "--", *configure, GPUARCH_CACHE_DIR=cache)
    result.expect(0, "CMAKE_CUDA_ARCHITECTURES=89, which serves the fleet")
    shutil.rmtree(cache)
    assert project.built() == "sm_89 compute_89"
    project.configure(None, "-DCMAKE_CUDA_ARCHITECTURES=90").expect(1, "L4 (8.9) is not served")
