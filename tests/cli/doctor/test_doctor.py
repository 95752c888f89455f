import pytest
from fatbins import program
from packages import diagnostics

ALL_CLEAR = "architecture flags are not the cause"


@pytest.fixture(autouse=True)
def toolkit(machine):
    machine.add_gpus("Tesla T4|7.5", "NVIDIA H100 PCIe|9.0")
    return machine.add_toolkit()


def add_torch(machine, cuda, kernels):
    package = machine.add_torch("2.9.0", cuda)
    machine.write(package / "lib/libtorch_cuda.so", program(kernels))
    return package


def test_all_in_order(machine):
    add_torch(machine, "13.0", "sm_75 sm_90")
    result = machine.run("doctor", TORCH_CUDA_ARCH_LIST="7.5;9.0", NVCC_APPEND_FLAGS="-O2")
    result.expect(0, ALL_CLEAR, "NVRTC 13.0 and cudart 13.0", "not an installed toolkit", "2.9.0")
    assert len(result.stdout.splitlines()) <= 30
    assert max(map(len, machine.run("doctor").stdout.splitlines()[5:12])) <= 100


def test_each_gpu_has_both_of_its_indices(machine):
    def indices(**env):
        gpus = machine.run("doctor", "-f", "json", **env).json["gpus"]
        return [(gpu["physical_index"], gpu["cuda_index"]) for gpu in gpus]

    assert indices() == [(0, 1), (1, 0)]
    assert indices(CUDA_DEVICE_ORDER="PCI_BUS_ID") == [(0, 0), (1, 1)]
    assert indices(CUDA_VISIBLE_DEVICES=0) == [(0, None), (1, 0)]
    machine.run("doctor").expect(0, "0000:1b:00.0 GPU-a1000000-")
    machine.run("doctor", CUDA_VISIBLE_DEVICES="").expect(0, "hides every GPU")


def test_every_nvcc_is_listed_with_who_takes_it(machine):
    package = add_torch(machine, "12.8", "sm_75 sm_90")
    machine.add_toolkit("12.0", "90", name="sysroot/usr/local/cuda-12.0", on_path=False)
    machine.add_toolkit("12.9", "90", name=package.parent / "nvidia/cuda_nvcc", on_path=False)
    conda = machine.add_toolkit("12.4", "90", name="conda", on_path=False)
    home = machine.add_toolkit("12.8", "75 90", name="cuda-home", on_path=False)
    result = machine.run("doctor", "-f", "json", CUDA_HOME=home, CONDA_PREFIX=conda).expect(0)
    assert [(n["version"], n["origin"], n["cmake"], n["torch"]) for n in result.json["nvcc"]] == [
        ("13.0", "PATH", True, False),
        ("12.8", "CUDA_HOME", False, True),
        ("12.4", "CONDA_PREFIX", False, False),
        ("12.9", "pip", False, False),
        ("12.0", "/usr/local", False, False),
    ]
    assert result.codes == ["two-toolkits"]


@pytest.mark.parametrize(
    ("env", "phrase"),
    [
        ({"FAKE_NVCC": "no-host"}, "it needs gcc 15 or older"),
        ({"FAKE_NVCC": "crash"}, "crashed"),
        (
            {"FAKE_DRIVER": "535.104.05", "FAKE_LEVEL": 12020, "FAKE_CUDART": 35},
            "too old for CUDA 13.0",
        ),
        ({"FAKE_NVML": 18, "FAKE_CUDART": 803}, "reboot"),
        ({"FAKE_CUDART": 34}, "stub libcuda"),
        ({"TORCH_CUDA_ARCH_LIST": "7.5"}, "export TORCH_CUDA_ARCH_LIST='7.5;9.0+PTX'"),
        ({"CUDAARCHS": "70;75;90"}, "Unsupported gpu architecture"),
        ({"NVCC_APPEND_FLAGS": "-arch=sm_50"}, "NVCC_APPEND_FLAGS: the build will fail"),
    ],
)
def test_conflicts(machine, env, phrase):
    assert ALL_CLEAR not in machine.run("doctor", **env).expect(1, phrase).said


def test_torch_conflicts(machine):
    add_torch(machine, "12.8", "sm_75 sm_90")
    machine.run("doctor").expect(1, "built with CUDA 12.8, but the toolkit is 13.0")
    add_torch(machine, "13.0", "sm_75 sm_80")
    machine.run("doctor").expect(1, "PyTorch's own kernels: NVIDIA H100 PCIe (9.0) is not served")


def test_what_is_merely_absent_is_no_conflict(machine):
    result = machine.run("doctor", PATH=machine.root / "bin", FAKE_GPUS="")
    assert ALL_CLEAR not in result.expect(0, "nvcc none found", "no GPU to check against").said
    machine.run("doctor", NVCC_APPEND_FLAGS="-gencode=arch=compute_90,code=sm_90").expect(0)
    machine.run("doctor", CUDAARCHS="native").expect(0)


@pytest.mark.parametrize(("release", "is_too_new"), [("12.6", False), ("12.8", True)])
def test_ptx_is_judged_by_its_dialect(machine, release, is_too_new):
    """CUDA 12.6 writes PTX 8.5, as 12.5 does, so a driver of level 12.5 reads it."""
    driver = {"FAKE_DRIVER": "555.42.02", "FAKE_LEVEL": 12050}
    result = machine.run("doctor", "--cuda", release, "-f", "json", **driver)
    assert ("ptx-too-new" in result.codes) == is_too_new


def test_a_warning_is_never_all_clear(machine):
    other = machine.add_toolkit("12.8", "75 90", name="other", on_path=False)
    result = machine.run("doctor", CUDA_HOME=other).expect(0, "Found 1 warning, which may be")
    assert "Nothing conflicts" not in result.said


def test_it_names_the_better_nvcc(machine):
    machine.add_toolkit("12.4", "75 90", name="old")
    newer = machine.root / "cuda"
    result = machine.run("doctor", "-g", "B200")
    result.expect(0, "nvcc 13.0 gives every group a cubin", f"CUDA_HOME='{newer}'")
    assert "Nothing conflicts" not in result.said
    assert "better-nvcc" not in machine.run("doctor", "-f", "json").codes


def test_a_card_without_a_driver_library(machine):
    (machine.root / "driver/libcuda.so.1").write_text("not a library")
    machine.run("doctor").expect(1, "no driver library that works", "NVIDIA_DRIVER_CAPABILITIES")
    (machine.root / "driver/libnvidia-ml.so.1").write_text("not a library")
    machine.add_pci_device("0000:17:00.0", "0x2331")
    machine.run("doctor", FAKE_GPUS="", FAKE_CUDART=35, FAKE_LEVEL=0).expect(1, "no driver library")
    stated = machine.run("doctor", "-g", "H100", FAKE_GPUS="", FAKE_CUDART=35, FAKE_LEVEL=0)
    stated.expect(0, "warning: this machine has an NVIDIA GPU")


def test_the_nvrtc_that_pytorch_brings(machine):
    package = add_torch(machine, "13.0", "sm_70 sm_75 sm_90 sm_100")
    machine.install("nvrtc", package.parent / "nvidia/cu13/lib")
    machine.run("doctor").expect(0, "compiles at run time with NVRTC 13.0", ALL_CLEAR)
    result = machine.run("doctor", "-g", "Vera Rubin")
    result.expect(1, "PyTorch's NVRTC 13.0 cannot compile for Vera Rubin (10.7)")


def test_the_ptxas_that_triton_brings(machine):
    def add_ptxas(path, release):
        script = f"#!/bin/sh\necho 'Cuda compilation tools, release {release}, V{release}.1'\n"
        return machine.write(path, script, executable=True)

    machine.env["FAKE_GPUS"] = ""
    programs = add_torch(machine, "13.0", "sm_90 sm_120").parent / "triton/backends/nvidia/bin"
    add_ptxas(programs / "ptxas", "12.8")
    machine.run("doctor", "-g", "H100").expect(0, "Triton's ptxas 12.8", ALL_CLEAR)
    machine.run("doctor", "-g", "GB10").expect(1, "ptxas 12.8 cannot compile for GB10 (12.1)")
    machine.run("doctor", "-g", "GB10", TRITON_PTXAS_PATH=add_ptxas("newer", "13.0")).expect(0)
    add_ptxas(programs / "ptxas-blackwell", "13.0")
    machine.run("doctor", "-g", "GB10").expect(0)


def test_it_names_the_pytorch_to_install(machine):
    add_torch(machine, "13.0", "sm_75 sm_90")
    machine.run("doctor", "-g", "GTX 1080").expect(1, "install PyTorch 2.9 with cu126")


def test_a_driver_that_is_too_old_is_one_conflict_for_each_group(machine):
    arguments = ("doctor", "-g", "A100,H100", "--driver", "535", "-f", "json")
    lists = {"CUDAARCHS": "80;90", "TORCH_CUDA_ARCH_LIST": "8.0", "FAKE_GPUS": ""}
    errors = diagnostics(machine.run(*arguments, **lists).expect(1), "unserved")
    assert [(error["place"], "too old" in error["message"]) for error in errors] == [
        (None, True),
        (None, True),
        ("TORCH_CUDA_ARCH_LIST", False),
    ]


def test_a_list_of_which_nothing_builds_is_one_conflict(machine):
    machine.run("doctor", CUDAARCHS="70").expect(1, "Found 1 conflict.", "export CUDAARCHS='75")
