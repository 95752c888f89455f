"""The source keeps to the layers of docs/contributing/architecture.md."""

import re

import pytest
from machine import REPOSITORY

SOURCE = REPOSITORY / "src"
STANDARD_HEADERS = "assert inttypes limits stdarg stdbool stddef stdint stdio stdlib string".split()
# This one defines macros and calls nothing.
INCLUDED_ANYWHERE = {"os/compiler.h"}

# Each folder may include the ones before it.
LAYERS = "base os core read change commands cli".split()
WITHOUT_IO = "core/model core/names core/consumer core/plan".split()
WITH_IO = "os/", "core/inventory/", "core/probe/", "core/request/", "core/report/"
# Readers give facts. They know no plan and no report.
NOT_FOR_READERS = "core/plan/", "core/request/", "core/report/", "core/model/policy.h"


def files_in(folder):
    return sorted((SOURCE / folder).rglob("*.[ch]"))


def includes(file, pattern='"(.*)"'):
    return set(re.findall(rf"^#include {pattern}", file.read_text(), re.M))


def includes_from(folder, starts):
    """Each file of the folder with each header that it includes from one of these places."""
    return [
        (str(file.relative_to(SOURCE)), name)
        for file in files_in(folder)
        for name in includes(file) - INCLUDED_ANYWHERE
        if name.startswith(tuple(starts))
    ]


def test_every_folder_is_a_layer():
    assert {folder.name for folder in SOURCE.iterdir()} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_includes_point_towards_base(layer):
    above = LAYERS[LAYERS.index(layer) + 1 :]
    assert includes_from(layer, [f"{name}/" for name in above]) == []


@pytest.mark.parametrize("folder", WITHOUT_IO)
def test_the_planner_does_no_input_or_output(folder):
    assert files_in(folder)
    assert includes_from(folder, WITH_IO) == []


def test_readers_give_only_facts():
    assert includes_from("read", NOT_FOR_READERS) == []


def test_commands_share_only_the_verdict_of_check():
    """`doctor` also reads a log with the readers of `import`."""
    commands = {folder.name for folder in (SOURCE / "commands").iterdir()}
    for command in commands:
        allowed = {command, "check"} | ({"import"} if command == "doctor" else set())
        others = [f"commands/{name}/" for name in commands - allowed]
        assert includes_from(f"commands/{command}", others) == []


@pytest.mark.parametrize("layer", [layer for layer in LAYERS if layer != "os"])
def test_only_src_os_knows_the_system(layer):
    for file in files_in(layer):
        assert includes(file, r"<(.*)\.h>") - {*STANDARD_HEADERS, "yaml"} == set(), file
        assert not re.search(r"\b(getenv|fopen|_WIN32|_MSC_VER|__linux__)\b", file.read_text()), (
            file
        )
