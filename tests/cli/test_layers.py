"""The source keeps to the layers of docs/architecture.md."""

import re

import pytest
from machine import REPOSITORY

SOURCE = REPOSITORY / "src"
STANDARD_HEADERS = "assert inttypes limits stdarg stdbool stddef stdint stdio stdlib string".split()
# These define macros and call nothing.
INCLUDED_ANYWHERE = {"os/compiler.h"}

# Each folder may include the ones before it.
LAYERS = (
    "base os model consumer plan inventory import binary archive check slim emit probe build cli"
)
WITHOUT_IO = "base model consumer plan check emit".split()
WITH_IO = "os inventory import binary archive slim probe build cli".split()


def files_in(folder):
    return sorted((SOURCE / folder).rglob("*.[ch]"))


def includes(file, pattern):
    return set(re.findall(rf"^#include {pattern}", file.read_text(), re.M))


def folders():
    return sorted({file.relative_to(SOURCE).parts[0] for file in files_in(".")})


@pytest.mark.parametrize("folder", folders())
def test_includes_point_towards_base(folder):
    layers = LAYERS.split()
    allowed = set(layers[: layers.index(folder) + 1])
    if folder in WITHOUT_IO:
        allowed -= set(WITH_IO)
    for file in files_in(folder):
        named = includes(file, '"(.*)"') - INCLUDED_ANYWHERE
        assert {name for name in named if name.split("/")[0] not in allowed} == set(), file


@pytest.mark.parametrize("folder", [folder for folder in folders() if folder != "os"])
def test_only_src_os_knows_the_system(folder):
    for file in files_in(folder):
        assert includes(file, r"<(.*)\.h>") - {*STANDARD_HEADERS, "yaml"} == set(), file
        assert not re.search(r"\b(getenv|fopen|_WIN32|_MSC_VER|__linux__)\b", file.read_text()), (
            file
        )
