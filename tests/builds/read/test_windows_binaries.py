"""Real Windows libraries, beside NVIDIA's own cuobjdump.exe under Wine."""

import os
import re
import shutil
import subprocess

import pytest
from machine import program, tool

NAMES = [
    "bitsandbytes/libbitsandbytes_cuda118.dll",
    "bitsandbytes/libbitsandbytes_cuda130.dll",
    "nvidia/cu13/lib/x64/cudadevrt.lib",
]


def binary(name):
    return tool(f"windows-binaries/{name}")


@pytest.fixture(scope="module")
def cuobjdump(tmp_path_factory):
    # A randomly placed heap now and then takes an address that Wine needs.
    wine = [program("setarch"), "--addr-no-randomize", program("wine")]
    command = [*wine, binary("nvidia/cu13/bin/cuobjdump.exe")]
    prefix = tmp_path_factory.mktemp("wine")
    env = {**os.environ, "WINEPREFIX": str(prefix), "WINEDEBUG": "-all"}
    yield lambda *arguments: subprocess.check_output([*command, *arguments], env=env, text=True)
    subprocess.run([program("wineserver"), "--kill"], env=env, check=False)
    shutil.rmtree(prefix)  # it takes 700 MB


@pytest.mark.parametrize("name", NAMES)
def test_the_targets_are_those_that_cuobjdump_lists(machine, cuobjdump, name):
    listing = cuobjdump("-all", "-lelf", "-lptx", binary(name))
    listed = {f"sm_{number}" for number in re.findall(r"sm_(\w+)\.cubin", listing)}
    listed |= {f"compute_{number}" for number in re.findall(r"sm_(\w+)\.ptx", listing)}
    assert len(listed) >= 8
    assert set(machine.held_by(binary(name)).split()) == listed


def test_a_device_linked_dll_compiles_its_pieces_for_a_newer_gpu(machine):
    """Its only PTX is among the relocatable code."""
    fleet = ["-g", "3.7,A100,B200", "--driver", "570"]
    result = machine.run("check", *fleet, "-f", "json", binary(NAMES[0]))
    (file,) = result.json["files"]
    assert [group["verdict"] for group in file["groups"]] == ["fails", "native", "jit"]
