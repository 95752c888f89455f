"""examples/library, built by a stranger who has a GPU, and by one who had none."""

import shutil
import sys

import pytest
from machine import REPOSITORY

EXAMPLE = REPOSITORY / "examples/library"
USE = "import squares; print(squares.compute(range(300))[-3:])"


def build(machine, *options, **env):
    """Leaves the Python package in the working folder, and returns what configuring said."""
    shutil.copytree(EXAMPLE / "python/squares", machine.work / "squares")
    configured = machine.call("cmake", "-S", EXAMPLE, "-B", "b", *options, **env).expect(0)
    machine.call("cmake", "--build", "b", **env).expect(0)
    shutil.copy(machine.work / "b/libsquares.so", machine.work / "squares")
    return configured


@pytest.mark.parametrize("is_visible", [True, False])
def test_it_computes(machine, gpu, is_visible):
    configured = build(machine, CUDA_VISIBLE_DEVICES=gpu["uuid"] if is_visible else "")
    assert configured.stderr == ""
    targets = machine.held_by("b/libsquares.so").split()
    if is_visible:
        assert targets == [f"sm_{gpu['number']}", f"compute_{gpu['number']}"]
    else:
        machine.run("check", "--strict", "--gpu", "7.5+", "b/libsquares.so").expect(0)
    assert machine.call(sys.executable, "-c", USE).expect(0).out == "[88209.0, 88804.0, 89401.0]"


def test_a_packagers_list_stays_and_the_warning_is_true(machine, gpu):
    other = "75-real" if gpu["cc"].startswith("12.") else "120-real"
    build(machine, f"-DCMAKE_CUDA_ARCHITECTURES={other}").expect(0, "stays", "is not served")
    machine.call(sys.executable, "-c", USE).expect(1, "cudaErrorNoKernelImageForDevice")
