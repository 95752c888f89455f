"""`import gpuarch` and `python -m gpuarch`, and the PyTorch example's setup.py, which uses them."""

import shutil
import sys

import pytest
from machine import REPOSITORY

# It stands in for PyTorch's build, which reads the list from the environment.
MOCK_OF_CPP_EXTENSION = """import os
from setuptools import Extension as CUDAExtension
from setuptools.command.build_ext import build_ext

class BuildExtension(build_ext):
    def run(self):
        print(f"<{os.environ['TORCH_CUDA_ARCH_LIST']}>")
"""


@pytest.fixture(autouse=True)
def module(machine):
    machine.add_toolkit()
    machine.env.update(PYTHONPATH=str(REPOSITORY / "python"), PYTHONDONTWRITEBYTECODE="1")


def evaluate(machine, expression, **env):
    script = f"""import gpuarch, pathlib
try:
    print(repr({expression}))
except gpuarch.Error as error:
    print(error.status, error)
"""
    return machine.call(sys.executable, "-c", script, **env)


@pytest.mark.parametrize(
    ("call", "value"),
    [
        ('"torch", fallback="8.0-8.6"', "8.0;8.6+PTX"),
        ('"cudaarchs", gpu=["A100", "A10"], minimal=True, ptx="none", strict=False', "80-real"),
        ('"torch", fallback=["T4", "A100"], ptx=["7.5", "8.0"]', "7.5+PTX;8.0+PTX"),
        ('"numbers", gpu=["V100", 75], allow_uncovered=True, select=None', "75"),
        ('"dotted", inventory=pathlib.Path("-my $fleet.yaml")', "8.9"),
        ('"dotted", inventory=b"-my $fleet.yaml"', "8.9"),
        ('for_="kokkos", gpu="H100"', "-DKokkos_ARCH_HOPPER90=ON"),
    ],
)
def test_keywords_are_the_options(machine, call, value):
    machine.write("-my $fleet.yaml", "groups: [{gpu: L4}]")
    assert evaluate(machine, f"gpuarch.flags({call})").expect(0).out == repr(value)


def test_a_failure_holds_the_message_and_a_warning_is_shown(machine):
    result = evaluate(machine, 'gpuarch.flags("torch", gpu="V100")')
    assert result.out.startswith("1 ") and "V100 (7.0) is not served" in result.out
    assert evaluate(machine, 'gpuarch.flags(gpus="T4")').out.startswith("2 ")
    result = evaluate(machine, 'gpuarch.flags(gpu="V100,T4", allow_uncovered=True)')
    assert "V100 (7.0) is not served" in result.stderr
    evaluate(machine, 'gpuarch.flags("torch", torch=2.10)').expect(1, "write the value as a string")
    evaluate(machine, 'gpuarch.flags(gpu=["T4", "L4"], driver=[535, 580])').expect(1, "the oldest")
    assert "the gpuarch program is missing" in evaluate(machine, "gpuarch.flags()", PATH="").out


def test_python_m_is_the_program(machine):
    command = [sys.executable, "-m", "gpuarch"]
    assert machine.call(*command, "-g", "L4", "-f", "cudaarchs").expect(0).out == "89"
    machine.call(*command, "-g", "V100").expect(1, "not served")


def test_the_pytorch_example_for_each_kind_of_stranger(machine):
    shutil.copytree(REPOSITORY / "examples/torch-extension", machine.work, dirs_exist_ok=True)
    # As under pip's build isolation, this PyTorch is in no environment, and only on the path.
    torch = machine.add_torch("2.9.0", "13.0")
    del machine.env["VIRTUAL_ENV"]
    machine.env["PYTHONPATH"] += f":{torch.parent}"
    for name, text in {"__init__.py": "", "utils/cpp_extension.py": MOCK_OF_CPP_EXTENSION}.items():
        machine.write(torch / name, text)
    build = [sys.executable, "setup.py", "build_ext"]

    machine.call(*build).expect(0, "<8.0;9.0+PTX>")
    (machine.work / "gpuarch.yaml").unlink()
    machine.call(*build).expect(0, "<7.5;8.0;8.6;8.9;9.0;10.0;10.3+PTX;12.0+PTX>")
    machine.add_gpus("NVIDIA L4|8.9")
    machine.call(*build).expect(0, "<8.9+PTX>")
    machine.call(*build, TORCH_CUDA_ARCH_LIST="9.0a").expect(0, "<9.0a>")
    machine.add_gpus("Tesla V100|7.0")
    machine.call(*build).expect(1, "gpuarch.Error", "is not served")

    machine.add_gpus("NVIDIA L4|8.9")
    machine.write(torch / "version.py", "__version__ = '1.12.0'\ncuda = '13.0'\n")
    machine.call(*build).expect(0, "<8.6+PTX>")
