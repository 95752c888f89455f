"""Runs each page's `console` blocks in order, in one folder.

A block whose first line is a comment with a file's name is written to that file. In the expected
output, a line of `...` stands for any lines, and what follows the last line is not compared.
"""

import re
import shutil
from pathlib import Path

import pytest
from machine import GPUARCH, REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/**/*.md"))]
ON_AN_H100 = ["README.md", "tutorial.md"]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.M | re.S)
FILE_NAME = re.compile(r"(?:#|//) (\S+)\n")


def run_example(machine, example):
    command, *lines = example.splitlines()
    result = machine.shell(f"exec 2>&1; {command}")
    pattern = "".join("(?:.*\n)*" if line == "..." else re.escape(line) + "\n" for line in lines)
    assert re.match(pattern or r"\Z", result.stdout), f"$ {command}\n{result.stdout}"
    shows_failure = re.search(r"error: |fix: .*gpuarch exec", example) is not None
    assert (result.status != 0) == shows_failure, command


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```console" in page.read_text()], ids=lambda page: page.name
)
def test_examples(machine, page):
    machine.use_real_tools()
    if page.name in ON_AN_H100:
        machine.add_gpus("NVIDIA H100 PCIe|9.0")
    shutil.copytree(REPOSITORY / "examples", machine.work / "examples")
    if page.name == "tutorial.md":
        shutil.copy(REPOSITORY / "examples/cmake-project/hello.cu", machine.work)
    module = shutil.copytree(REPOSITORY / "cmake", machine.root / "share/cmake/gpuarch")
    shutil.copy(Path(GPUARCH).with_name("gpuarch-config-version.cmake"), module)
    machine.write("scripts/run", f'#!/bin/sh\nexec "{GPUARCH}" "$@"\n', executable=True)
    for language, text in BLOCK.findall(page.read_text()):
        if language == "console":
            for example in re.split(r"^\$ ", text, flags=re.M)[1:]:
                run_example(machine, example)
        elif named := FILE_NAME.match(text):
            machine.write(named[1], text)
