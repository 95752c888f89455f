"""The module's GPUARCH_* variables against the program's own options."""

import re

from machine import REPOSITORY, program

# The module chooses the toolkit and the output itself, and the rest serve other commands.
NOT_FOR_THE_MODULE = {
    *("nvcc", "cuda", "python", "include", "define", "for", "separator"),
    *("format", "output", "quiet", "help", "version"),
}
SCRIPT = """cmake_minimum_required(VERSION 3.18)
include("{repository}/cmake/gpuarch/options.cmake")
_gpuarch_name_options()
foreach(option IN LISTS list_options value_options switch_options)
  set(GPUARCH_${{option}} ON)
endforeach()
_gpuarch_arguments(arguments)
message("${{arguments}}")
"""


def test_the_module_has_each_option_of_a_plan_and_no_other(machine):
    script = machine.write("options.cmake", SCRIPT.format(repository=REPOSITORY))
    arguments = machine.call(program("cmake"), "-P", script).expect(0).stderr.strip().split(";")
    takes_a_value = {word[2:].split("=")[0]: "=" in word for word in arguments}

    listed = re.findall(r"^ +(?:-\w, )?--([\w-]+)( [A-Z]\S*)?  ", help_of_flags(machine), re.M)
    offered = {name: bool(value) for name, value in listed if name not in NOT_FOR_THE_MODULE}
    assert takes_a_value == offered


def help_of_flags(machine):
    return machine.run("flags", "--help").expect(0).stdout
