"""Projects with lists of their own: the verdict of `exec` must agree with what the GPU does."""

import importlib.util
import sys
from pathlib import Path

import pytest
from machine import REPOSITORY
from projects import write_program
from random_builds import paste_fix

EXAMPLE = REPOSITORY / "examples/torch-extension"


@pytest.fixture
def wrong(gpu):
    """A cubin that this GPU cannot load."""
    if gpu["number"].startswith("8"):
        return "90"
    return "80"


def build(machine, gpu, script, *options):
    fleet = ["-g", gpu["cc"], "--driver", gpu["driver"]]
    return machine.run("exec", *fleet, *options, "sh", "-ec", script, CUDA_VISIBLE_DEVICES="")


def test_a_cmake_project(machine, gpu, wrong):
    write_program(machine)
    machine.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.18)\nproject(demo CXX CUDA)\n"
        f"set(CMAKE_CUDA_ARCHITECTURES {wrong}-real)\nadd_executable(app first.cu second.cu)\n",
    )
    build(machine, gpu, "cmake -G Ninja -B own").expect(1, "2 configured compiles", "--force")
    build(machine, gpu, "cmake --build own").expect(1, "own/app", f"surplus: sm_{wrong}")
    assert "cudaErrorNoKernelImageForDevice" in machine.call("own/app").out

    script = "cmake -G Ninja -B forced && cmake --build forced"
    build(machine, gpu, script, "--force", "--strict").expect(0, "followed the plan")
    assert machine.call("forced/app").expect(0).out.split() == [gpu["number"] + "0"] * 2


def test_a_pytorch_extension(machine, gpu, wrong):
    if not importlib.util.find_spec("torch"):
        pytest.skip("needs a GPU machine with PyTorch")
    machine.env["PATH"] = f"{Path(sys.executable).parent}:{machine.env['PATH']}"
    machine.env.update(PYTHONPATH=str(REPOSITORY / "python"), PYTHONDONTWRITEBYTECODE="1")
    flags = f'extra_compile_args={{"nvcc": ["-gencode=arch=compute_{wrong},code=sm_{wrong}"]}}'
    setup = (EXAMPLE / "setup.py").read_text()
    machine.write("setup.py", setup.replace('["arch_demo.cu"]', f'["arch_demo.cu"], {flags}'))
    machine.write("arch_demo.cu", (EXAMPLE / "arch_demo.cu").read_text())
    script = "python setup.py -q build_ext --inplace"
    use = [sys.executable, "-c", "import torch, arch_demo; print(arch_demo.architecture())"]
    expected = gpu["number"] + "0"

    result = machine.run("exec", "-g", gpu["cc"], "--driver", gpu["driver"], "--", *script.split())
    result.expect(1, "arch_demo", f"surplus: sm_{wrong}")
    assert machine.call(*use).out != expected

    paste_fix(machine, result).expect(0, "followed the plan")
    assert machine.call(*use).expect(0).out == expected
