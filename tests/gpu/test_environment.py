"""`check` on this machine's own PyTorch environment, against what PyTorch does on its GPU."""

import importlib.metadata
import importlib.util
import sys
from pathlib import Path

import pytest

WORK = """
import torch
x = torch.randn(64, 64, device="cuda")
image = torch.randn(1, 3, 16, 16, device="cuda")
results = [x @ x, torch.linalg.svd(x).S, torch.fft.fft(x).real, x.to_sparse() @ x]
results.append(torch.nn.functional.conv2d(image, image[:, :, :3, :3]))
print(all(bool(result.isfinite().all()) for result in results), *torch.cuda.get_arch_list())
"""


@pytest.fixture
def pytorch_folders():
    """PyTorch and NVIDIA's libraries, without whatever else the machine has installed."""
    spec = importlib.util.find_spec("torch")
    if not spec:
        pytest.skip("needs a GPU machine with PyTorch")
    site = Path(spec.origin).parents[1]
    return [site / name for name in ("torch", "nvidia", "triton") if (site / name).is_dir()]


def test_it_passes_where_pytorch_works(machine, pytorch_folders):
    works, *targets = machine.call(sys.executable, "-c", WORK).expect(0).out.split()
    assert works == "True"
    page = machine.run("check", *pytorch_folders).expect(0, "PACKAGE")
    assert "rebuild" not in page.said

    files = machine.run("check", "-f", "json", *pytorch_folders).json["files"]
    (kernels,) = [file for file in files if file["path"].endswith("/libtorch_cuda.so")]
    assert kernels["package"] == "torch"
    assert kernels["package_version"] == importlib.metadata.version("torch")
    assert set(targets) <= set(kernels["targets"])
    assert kernels["groups"][0]["verdict"] in ("native", "compatible")


def test_the_whole_environment_passes_strictly(machine, pytorch_folders):
    machine.run("check", "--strict", sys.prefix).expect(0)


def test_it_fails_for_a_gpu_that_pytorch_has_left(machine, pytorch_folders):
    result = machine.run("check", "-g", "K80", "--driver", "470", *pytorch_folders)
    result.expect(1, "install PyTorch 2.7 with cu118")


def test_doctor_finds_the_compilers_that_pytorch_uses(machine, pytorch_folders):
    machine.env["PATH"] = f"{Path(sys.executable).parent}:{machine.env['PATH']}"
    result = machine.run("doctor", "-f", "json").expect(0)
    torch = result.json["torch"]
    assert [nvrtc["version"].split(".")[0] for nvrtc in torch["nvrtc"]] == [torch["cuda"][:2]]
    assert bool(torch["ptxas"]) == any(folder.name == "triton" for folder in pytorch_folders)
    assert "no-driver-library" not in result.codes
