"""Runs the lines of docs/windows.md, with an nvcc that records what it was given.

The lines for cmd run in Wine's cmd. Those for PowerShell run in PowerShell for Linux, which parses
them as on Windows, and starts the Windows programs through Wine.
"""

import re

import pytest
from machine import GPUARCH, REPOSITORY
from wine import WINDOWS_TOOLS, WINE

MANUAL = (REPOSITORY / "docs/windows.md").read_text()
FLAGS = [
    "-gencode=arch=compute_75,code=sm_75",
    "-gencode=arch=compute_80,code=sm_80",
    "-gencode=arch=compute_80,code=compute_80",
]


def blocks(language):
    found = re.findall(rf"^```{language}\n(.*?)^```", MANUAL, re.M | re.S)
    assert found
    return found


@pytest.fixture
def toolkit(machine):
    machine.env["FAKE_NVCC_ARGUMENTS"] = "arguments"
    return machine.add_toolkit()


def assert_nvcc_got_the_flags(machine):
    words = (machine.work / "arguments").read_text().split("\0")[:-1]
    if "--options-file" in words:
        at = words.index("--options-file")
        words[at : at + 2] = (machine.work / words[at + 1]).read_text().split()
    assert words == [*FLAGS, "-c", "kernel.cu"]


@pytest.mark.parametrize("block", blocks("bat"), ids=range(len(blocks("bat"))))
def test_cmd(machine, toolkit, block):
    machine.batch(*block.splitlines()).expect(0)
    assert_nvcc_got_the_flags(machine)


@pytest.mark.parametrize("block", blocks("powershell"), ids=range(len(blocks("powershell"))))
def test_powershell(machine, toolkit, block):
    for name, program in {"gpuarch": GPUARCH, "nvcc": toolkit / "bin/nvcc.exe"}.items():
        (machine.root / "bin" / name).unlink(missing_ok=True)
        machine.write(f"../bin/{name}", f'#!/bin/sh\nexec "{WINE}" "{program}" "$@"\n', True)
    machine.write("lines.ps1", f"$ErrorActionPreference = 'Stop'\n{block}exit $LASTEXITCODE\n")
    folder = WINDOWS_TOOLS / "powershell"
    machine.env.update(
        DOTNET_ROOT=str(folder / "lib/dotnet"),
        DOTNET_SYSTEM_GLOBALIZATION_INVARIANT="1",
        DOTNET_EnableDiagnostics="0",
        POWERSHELL_TELEMETRY_OPTOUT="1",
        POWERSHELL_UPDATECHECK="Off",
        PATH=f"{machine.env['PATH']}:{folder}/bin:{folder}/lib/dotnet:/usr/bin",
    )
    machine.call(folder / "bin/pwsh", "-NoProfile", "-File", "lines.ps1").expect(0)
    assert_nvcc_got_the_flags(machine)
