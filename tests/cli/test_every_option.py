"""Every option of every command changes the result, or is refused.

The options come from the program's help, so a new one fails here until it has a sample.
"""

import re
import shutil

import pytest
from fatbins import container, container_of, entry, program
from released import set_scene
from windows_files import dll

COMMANDS = "flags explain check import doctor exec slim".split()

# For each option: what it needs beside it, and how it is given.
SAMPLES = {
    "--inventory": ("", "-i other.yaml"),
    "--gpu": ("", "--gpu L4"),
    "--driver": ("--gpu H100", "--driver 470.82"),
    "--select": ("", "--select hopper"),
    "--local": ("", "--local"),
    "--fallback": ("", "--fallback L41"),
    "--nvcc": ("", "--nvcc ../old/bin/nvcc"),
    "--cuda": ("", "--cuda 11.0"),
    "--torch": ("", "--torch 1.8"),
    "--python": ("", "--python old-venv"),
    "--for": ("", "--for flash-attention"),
    "--ptx": ("", "--ptx none"),
    "--minimal": ("", "--minimal"),
    "--require": ("", "--require fp8"),
    "--variant": ("", "--variant specific"),
    "--verify": ("", "--verify run"),
    "--kernel": ("", "--kernel missing.cu"),
    "--include": ("", "-I ."),
    "--define": ("", "-D X"),
    "--features": ("", "--features"),
    "--archs": ("", "--archs 75"),
    "--kernels": ("", "--kernels"),
    "--no-libraries": ("", "--no-libraries"),
    "--platform": ("", "--platform linux/arm64"),
    "--force": ("", "--force"),
    "--built": ("", "--built hopper.o"),
    "--no-check": ("", "--no-check"),
    "--fail-fast": ("--no-check", "--fail-fast"),
    "--replace": ("-o gpuarch.yaml", "--replace"),
    "--dry-run": ("", "--dry-run"),
    "--allow-uncovered": ("-i gpuarch.yaml --gpu K80", "--allow-uncovered"),
    "--allow-partial": ("", "--allow-partial"),
    "--strict": ("", "--strict"),
    "--format": ("", "--format json"),
    "--separator": ("", "--separator ,"),
    "--output": ("", "--output out"),
    "--quiet": ("", "--quiet"),
    "--help": ("", "--help"),
    "--version": ("", "--version"),
}
# Each use of a command, in the settings that can bring out an option's effect.
USES = {
    "flags": ["flags OPTIONS", "flags OPTIONS --allow-uncovered -g V100,A100"],
    "flags for PyTorch": ["flags -f torch OPTIONS", "flags -f torch OPTIONS -g 120 --ptx 8.0"],
    "explain": ["explain OPTIONS", "explain OPTIONS --allow-uncovered -g V100,A100"],
    "check of files": ["check OPTIONS partial.o published/ needing.dll", "check OPTIONS jit.o"],
    "check of a list": ["check OPTIONS --archs 75", "check OPTIONS --archs 90-real"],
    "import": ["import OPTIONS nodes.txt aliased.txt", "import OPTIONS changed.txt"],
    "doctor": ["doctor OPTIONS", "doctor OPTIONS --cuda 13.9"],
    "exec": [
        "exec OPTIONS ./show",
        "exec OPTIONS --allow-uncovered -g V100,A100 ./show",
        "exec OPTIONS --built partial.o ./show",
    ],
    "slim": ["slim OPTIONS good.o partial.o", "slim OPTIONS jit.o good.o"],
}
FLEET = "groups: [{gpu: A100}, {gpu: A10}, {name: hopper, gpu: H100, driver: 580}]"


def options_of(machine, command):
    return set(re.findall(r"^  ... (--[a-z-]+)", machine.run(command, "--help").stdout, re.M))


@pytest.fixture
def outcome(machine):
    """Runs a command line in a fresh copy of the scene, and gives all that it printed."""
    set_scene(machine)
    machine.add_gpus("Tesla T4|7.5")
    machine.add_toolkit("12.0", "75 80", name="old", on_path=False)
    machine.write("gpuarch.yaml", FLEET)
    machine.write("other.yaml", "groups: [{gpu: L4}]\naliases: {house: L4}")
    machine.write("aliased.txt", "gpu3|gpu:house:4|(null)|batch\n")
    machine.write("changed.txt", "Here is ours:\n\nname, compute_cap\nTesla T4, 9.0\n")
    machine.write("old-venv/lib/python3.9/site-packages/torch/version.py", "__version__ = '1.8.0'")
    flawed = container_of(entry("sm_80", {"k": "empty"}), entry("sm_90", {"k": "works"}))
    machine.write("published/libcublas.so.13", program(flawed))
    machine.write("needing.dll", dll({".nv_fatb": container("sm_80 sm_90")}, ["cudart64_12.dll"]))
    machine.write(
        "show", "#!/bin/sh\necho $CUDAARCHS $TORCH_CUDA_ARCH_LIST $CUDACXX", executable=True
    )
    machine.env["TORCH_CUDA_ARCH_LIST"] = "8.0;9.0"
    shutil.copytree(machine.work, machine.root / "scene")

    def run(line):
        shutil.rmtree(machine.root / "home/.cache", ignore_errors=True)
        shutil.copytree(machine.root / "scene", machine.work, dirs_exist_ok=True)
        result = machine.run(*line.split())
        return result.status, result.stdout, result.stderr

    return run


@pytest.mark.parametrize("use", USES)
def test_each_option_has_an_effect(machine, outcome, use):
    def has_effect(line, beside, given):
        without = outcome(line.replace("OPTIONS", beside))
        return outcome(line.replace("OPTIONS", f"{beside} {given}")) != without

    lines = USES[use]
    assert not has_effect(lines[0], "", ""), "the result differs from run to run"
    taken = options_of(machine, lines[0].split()[0])
    idle = [name for name in taken if not any(has_effect(line, *SAMPLES[name]) for line in lines)]
    assert " ".join(sorted(idle)) == ""


@pytest.mark.parametrize("command", COMMANDS)
def test_the_other_options_are_refused(machine, command):
    assert set().union(*(options_of(machine, each) for each in COMMANDS)) == set(SAMPLES)
    for name in set(SAMPLES) - options_of(machine, command):
        machine.run(command, *SAMPLES[name][1].split()).expect(2, f"does not take {name}")
