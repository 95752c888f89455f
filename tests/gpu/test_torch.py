import importlib.util
import sys
from pathlib import Path

import pytest
from machine import REPOSITORY
from projects import write_program

EXAMPLE = REPOSITORY / "examples/torch-extension"
USE = "import torch, arch_demo; print(arch_demo.architecture())"
BUILD = ["setup.py", "build_ext", "--inplace"]


@pytest.fixture(autouse=True)
def extension(machine, gpu):
    if not importlib.util.find_spec("torch"):
        pytest.skip("needs a GPU machine with PyTorch")
    machine.env["PATH"] = f"{Path(sys.executable).parent}:{machine.env['PATH']}"
    machine.env.update(PYTHONPATH=str(REPOSITORY / "python"), PYTHONDONTWRITEBYTECODE="1")
    for name in ("setup.py", "arch_demo.cu"):
        machine.write(name, (EXAMPLE / name).read_text())
    machine.write("gpuarch.yaml", f"groups: [{{cc: {gpu['cc']}, driver: {gpu['driver']}}}]")


def assert_runs(machine, gpu):
    machine.run("check", "--strict", *machine.work.glob("*.so")).expect(0)
    assert machine.call(sys.executable, "-c", USE).expect(0).out == gpu["number"] + "0"


def test_built_with_the_gpus_hidden(machine, gpu):
    machine.call(sys.executable, *BUILD, CUDA_VISIBLE_DEVICES="").expect(0)
    assert_runs(machine, gpu)


def test_built_by_a_stranger_with_a_gpu(machine, gpu):
    (machine.work / "gpuarch.yaml").unlink()
    machine.call(sys.executable, *BUILD).expect(0)
    assert_runs(machine, gpu)


def test_an_extension_with_its_own_gencode_under_force(machine, gpu):
    own = (
        '["arch_demo.cu"], extra_compile_args={"nvcc": ["-gencode", "arch=compute_50,code=sm_50"]}'
    )
    machine.write("setup.py", (EXAMPLE / "setup.py").read_text().replace('["arch_demo.cu"]', own))
    result = machine.run("exec", "--force", "python", *BUILD, CUDA_VISIBLE_DEVICES="")
    result.expect(0, "rewrote 1 of 1 nvcc call", "from sm_50")
    assert_runs(machine, gpu)


@pytest.mark.parametrize("languages", ["CXX", "CXX CUDA"])
def test_find_package_torch_takes_the_list(machine, gpu, languages):
    write_program(machine)
    machine.write(
        "CMakeLists.txt",
        f"cmake_minimum_required(VERSION 3.18)\nproject(demo {languages})\n"
        "include(GpuArchDetect)\nfind_package(Torch REQUIRED)\nenable_language(CUDA)\n"
        "add_executable(app first.cu second.cu)\n",
    )
    torch = Path(importlib.util.find_spec("torch").origin).parent
    paths = [f"-DCMAKE_MODULE_PATH={REPOSITORY}/cmake", f"-DCMAKE_PREFIX_PATH={torch}/share/cmake"]
    gpus = f"-DGPUARCH_GPUS=7.5;{gpu['cc']}"
    machine.call("cmake", "-B", "b", gpus, *paths, TORCH_CUDA_ARCH_LIST="8.0").expect(0)
    machine.call("cmake", "--build", "b").expect(0)
    assert set(machine.held_by("b/app").split()) == {
        "sm_75",
        *(f"{kind}_{gpu['number']}" for kind in ("sm", "compute")),
    }
    assert machine.call("b/app").expect(0).out.split() == [gpu["number"] + "0"] * 2


def test_doctor_reads_the_installed_torch(machine):
    truth = "import torch; print(torch.__version__, *torch.cuda.get_arch_list())"
    version, *targets = machine.call(sys.executable, "-c", truth).out.split()
    torch = machine.run("doctor", "-f", "json").expect(0).json["torch"]
    assert (torch["version"], set(targets) - set(torch["targets"])) == (version, set())
