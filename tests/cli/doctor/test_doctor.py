import os

import pytest
from compilers import (
    compiler,
    cupy_wheel,
    install,
    nvrtc_wheel,
    openmm_wheel,
    torch_wheel,
    triton_wheel,
)
from fatbins import program
from packages import conda_install, diagnostics

ALL_CLEAR = "architecture flags are not the cause"


@pytest.fixture(autouse=True)
def toolkit(machine):
    machine.add_gpus("Tesla T4|7.5", "NVIDIA H100 PCIe|9.0")
    return machine.add_toolkit()


def add_torch(machine, cuda, kernels):
    package = machine.add_torch("2.9.0", cuda)
    install(machine, torch_wheel("2.9.0", cuda, kernels), nvrtc_wheel(cuda))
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
    machine.run("doctor").expect(1, "libtorch_cuda.so: NVIDIA H100 PCIe (9.0) is not served")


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


@pytest.mark.parametrize(
    ("wheels", "fleet"),
    [
        ([torch_wheel("2.9.0", "13.0"), nvrtc_wheel("13.0")], ["-g", "10.7", "--driver", "615"]),
        ([torch_wheel("2.9.0", "13.0"), nvrtc_wheel("13.0")], ["-g", "V100", "--driver", "580"]),
        ([openmm_wheel(), nvrtc_wheel("12.9")], ["-g", "H100", "--driver", "550"]),
        ([cupy_wheel(), nvrtc_wheel("12.6")], ["-g", "RTX 5080", "--driver", "580"]),
    ],
)
def test_it_has_the_findings_of_check(machine, wheels, fleet):
    install(machine, *wheels)
    environment = machine.work / "venv"
    checked = machine.run("check", *fleet, "-f", "json", environment).expect(1)
    diagnosed = machine.run("doctor", *fleet, "-f", "json", "--python", environment).expect(1)
    for finding in checked.json["diagnostics"]:
        assert finding in diagnosed.json["diagnostics"]


def test_a_conda_base_is_judged_without_its_other_environments(machine):
    def add_cupy(prefix, nvrtc):
        (module,) = cupy_wheel()[2].values()
        files = {"lib/python3.11/site-packages/cupy/thrust.so": module}
        conda_install(machine, "cupy-core", "14.3.0", files, prefix)
        conda_install(machine, "cuda-nvrtc", nvrtc, {"lib/libnvrtc.so.12": compiler(nvrtc)}, prefix)

    add_cupy("base", "12.9")
    add_cupy("base/envs/old", "12.6")
    doctor = ("doctor", "-g", "B200", "--python")
    machine.run(*doctor, "base").expect(0, "cupy-core 14.3.0 compiles at run time with NVRTC 12.9")
    machine.run(*doctor, "base/envs/old").expect(1, "conda install cuda-version=12.8")


def test_pytorch_1_13_falls_back_on_ptx(machine):
    install(machine, torch_wheel("1.13.1", "11.7", "sm_86"), nvrtc_wheel("11.7"))
    machine.add_toolkit("11.8", "86 89", name="old")
    machine.env["FAKE_GPUS"] = ""
    result = machine.run("doctor", "-g", "RTX 4090", "--python", "venv")
    result.expect(0, "compiles at run time with NVRTC 11.7: RTX 4090 jit")


def test_each_variable_replaces_one_ptxas_of_triton(machine):
    script = "#!/bin/sh\necho 'Cuda compilation tools, release 13.0, V13.0.1'\n"
    newer = machine.write("newer", script, executable=True)
    install(machine, triton_wheel("3.6.0", "12.8", "12.9"))
    doctor = ("doctor", "-g", "11.0", "--python", "venv")
    machine.run(*doctor, TRITON_PTXAS_PATH=newer).expect(1, "ptxas 12.9, and so fails")
    result = machine.run(*doctor, "-f", "json", TRITON_PTXAS_BLACKWELL_PATH=newer).expect(0)
    assert [ptxas["path"] for ptxas in result.json["torch"]["ptxas"]] == [str(newer)]


def test_it_leads_triton_to_the_ptxas_of_the_toolkit(machine, toolkit):
    script = "#!/bin/sh\necho 'Cuda compilation tools, release 13.0, V13.0.1'\n"
    machine.write(toolkit / "bin/ptxas", script, executable=True)
    install(machine, triton_wheel("3.6.0", "12.8", "12.9"))
    doctor = "gpuarch doctor -g 11.0 --python venv -f json"
    (error,) = diagnostics(machine.shell(doctor).expect(1), "compiler-unfit")
    machine.shell(f"{error['fix']}; {doctor}").expect(0)


def test_the_compilers_of_this_machine_are_judged(machine):
    install(machine, ("flashinfer_python", "0.7.8", {}), cupy_wheel(13))
    doctor = ("doctor", "--python", "venv")
    machine.run(*doctor).expect(0, "with nvcc 13.0", "with NVRTC 13.0", ALL_CLEAR)
    older = machine.add_toolkit("12.4", "90", name="older", on_path=False)
    machine.run(*doctor, "-g", "B200", CUDA_HOME=older).expect(1, "nvcc 12.4, and so fails on B200")
    assert "compiler-missing" in machine.run(*doctor, "-f", "json", PATH=machine.root / "bin").codes


def test_without_nvcc_it_does_not_say_that_nothing_conflicts(machine):
    result = machine.run("doctor", PATH=machine.root / "bin").expect(0, "there is no nvcc to try")
    assert "Nothing conflicts" not in result.said


def test_nor_where_it_did_not_find_the_kernels_of_pytorch(machine):
    machine.add_torch("2.9.0", "13.0")
    result = machine.run("doctor").expect(0, "PyTorch's own kernels were not found")
    assert "Nothing conflicts" not in result.said


def test_a_toolkit_whose_ptx_the_driver_cannot_read(machine):
    machine.add_toolkit("13.2", name="newer")
    result = machine.run("doctor").expect(0, "CUDA 13.2 is newer than the driver", "(222)")
    assert "Nothing conflicts" not in result.said


def test_an_nvcc_that_lacks_the_target_of_the_card(machine):
    result = machine.run("doctor", "-g", "10.7", "--driver", "615", "-f", "json").expect(0)
    assert "nvcc-lacks-target" in result.codes


def test_a_stale_extension_cache_and_its_fix(machine):
    def cache(folder, targets):
        machine.write(f"../home/.cache/torch_extensions/{folder}/my op/build.ninja", "")
        return machine.write(f"../home/.cache/torch_extensions/{folder}/my op/my op.so", targets)

    add_torch(machine, "13.0", "sm_75 sm_90")
    of_another_torch = cache("py311_cu128", program("sm_80"))
    cache("py311_cu130", program("sm_75 sm_90"))
    machine.run("doctor").expect(0, ALL_CLEAR)
    cache("py311_cu130", program("sm_90"))
    (warning,) = diagnostics(machine.run("doctor", "-f", "json").expect(0), "stale-extension")
    assert "does not serve Tesla T4" in warning["message"]
    machine.shell(warning["fix"], PATH=os.defpath).expect(0)
    machine.run("doctor").expect(0, ALL_CLEAR)
    named = {"TORCH_EXTENSIONS_DIR": of_another_torch.parents[1]}
    assert "stale-extension" in machine.run("doctor", "-f", "json", **named).codes


@pytest.mark.parametrize(("path", "status"), [("lib/libk.so", 1), ("bin/k", 1), ("old/k", 0)])
def test_it_looks_where_wheels_install(machine, path, status):
    prefix = add_torch(machine, "13.0", "sm_75 sm_90").parents[3]
    machine.write(prefix / "pyvenv.cfg", "")
    machine.write(prefix / path, program("sm_90"))
    machine.run("doctor").expect(status)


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
