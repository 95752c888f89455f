"""Toolkits and drivers where Windows keeps them, and their faults."""

import shutil

import pytest
from machine import GPUARCH, wait_for
from wine import REAL_TOOLKIT, WINDOWS_TOOLS, windows_path

TOOLKITS = "Program Files/NVIDIA GPU Computing Toolkit"


def test_the_driver_is_loaded_from_system32_and_the_old_folder_only(machine):
    machine.add_toolkit()
    machine.env["FAKE_GPUS"] = "NVIDIA GeForce RTX 4090|8.9"
    shutil.rmtree(machine.root / "cuda/bin/x64")
    planted = machine.install("nvml", machine.work)
    machine.install("cudart", machine.work)
    machine.install("nvml", machine.root / "cuda/bin")
    machine.run().expect(3, "no GPU is visible", "nvml.dll")
    shutil.copy(planted, machine.on_drive_c("Program Files/NVIDIA Corporation/NVSMI/nvml.dll"))
    assert machine.run("-f", "cudaarchs", "--verify", "none").expect(0).out == "89"


def test_import_reads_the_local_driver(machine):
    machine.add_gpus("NVIDIA GeForce RTX 4090|8.9")
    machine.run("import", "--local", FAKE_DRIVER="581.42").expect(0, "RTX 4090", "581.42")


def test_a_kernel_is_launched(machine):
    machine.add_toolkit()
    machine.add_gpus("H100|9.0")
    machine.run("explain", "--verify", "run").expect(0, "sm_90")
    machine.run("--verify", "run", FAKE_RAN=800).expect(1, "ran __CUDA_ARCH__ 800")


def test_the_newest_toolkit_in_program_files_is_found(machine):
    toolkits = machine.on_drive_c(TOOLKITS) / "CUDA"
    for release in ("9.2", "13.0", "12.6"):
        machine.add_toolkit(release, name=toolkits / f"v{release}", on_path=False)
    machine.run("explain", "-g", "H100").expect(0, "CUDA 13.0", "(compiled)")
    chosen = windows_path(toolkits / "v12.6")
    machine.run("explain", "-g", "H100", CUDA_PATH=chosen).expect(0, "CUDA 12.6")


@pytest.mark.parametrize(
    ("release", "path"),
    [
        ("11.0", "cuda/bin/nvrtc64_110_0.dll"),
        ("11.8", "cuda/bin/nvrtc64_112_0.dll"),
        ("12.6", "cuda/bin/nvrtc64_120_0.dll"),
        ("12.6", "cuda_nvrtc/bin/nvrtc64_120_0.dll"),
        ("12.6", "bin/nvrtc64_120_0.dll"),
    ],
)
def test_nvrtc_is_found_by_the_name_of_each_release(machine, release, path):
    """The stand-in says that it is 13.0, so the complaint shows which file was loaded."""
    machine.add_toolkit(release, targets="80")
    (machine.root / path).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(machine.stand_ins.library("nvrtc"), machine.root / path)
    result = machine.run("-g", "A100", FAKE_NVCC="no-host")
    result.expect(0, f"is version 13.0, not {release}", path.split("/")[-1])


def test_pytorch_is_found_in_an_environment(machine):
    machine.add_toolkit()
    machine.add_torch("2.9.0+cu128", "12.8")
    machine.run("doctor").expect(1, "2.9.0+cu128", "across major versions")


@pytest.mark.parametrize(
    ("variable", "fault", "phrase"),
    [
        ("FAKE_NVCC", "hang", "no answer in 5 s"),
        ("FAKE_NVCC", "crash", "crashed (access violation)"),
        ("FAKE_NVCC", "flood", "printed without end"),
        ("FAKE_NVML", "hang", "no answer in 5 s"),
        ("FAKE_NVML", "exit", "it ended the process"),
        ("FAKE_NVRTC", "crash", "crashed (access violation)"),
    ],
)
def test_a_fault_ends_cleanly(machine, variable, fault, phrase):
    machine.add_toolkit()
    machine.add_gpus("H100|9.0")
    machine.env.update({variable: fault, "FAKE_CUDART": "999"})
    if fault == "hang":
        machine.env["GPUARCH_TIMEOUT"] = "5"
    old = machine.write("flags.txt", "old")
    machine.run("-o", "flags.txt").expect(3, phrase)
    assert old.read_text() == "old"
    machine.assert_no_process_left()


def test_ending_gpuarch_ends_its_probes(machine):
    machine.add_toolkit()
    machine.env["FAKE_NVCC"] = "hang"
    run = machine.start(GPUARCH, "-g", "H100")
    wait_for(lambda: len(machine.processes()) >= 3)
    run.kill()
    run.wait()
    machine.assert_no_process_left()


def test_the_real_toolkit_verifies_without_a_host_compiler(machine):
    machine.use_real_tools()
    result = machine.run("explain", "-g", "A100,H100", "--require", "bf16")
    result.expect(0, "CUDA 13.5", "sm_80 sm_90 compute_90 (compiled)", "cl.exe")
    machine.run("-g", "V100").expect(1, "V100")
    machine.run("doctor").expect(1, "NVRTC 13.5", "cl.exe, which is missing", "Native Tools")


def test_the_real_nvrtc_compiles_a_users_kernel(machine):
    machine.use_real_tools()
    machine.write("Zoë/limits.h", "#if __CUDA_ARCH__ < 900\n#error needs Hopper\n#endif\n")
    machine.write("Zoë/kernel.cu", '#include "limits.h"\n__global__ void kernel() {}\n')
    result = machine.run("-g", "A100,H100", "--kernel", "Zoë\\kernel.cu")
    result.expect(1, "does not compile for sm_80", "needs Hopper")
    assert "sm_90" not in result.stderr


def test_the_real_nvrtc_of_cuda_12_in_pips_layout(machine):
    packages = machine.root / "nvidia"
    machine.add_toolkit("12.9", targets="70 80", name="nvidia/cuda_nvcc")
    (packages / "cuda_nvrtc").symlink_to(WINDOWS_TOOLS / "site-packages-12/nvidia/cuda_nvrtc")
    machine.run("explain", "-g", "V100", FAKE_NVCC="no-host").expect(0, "(compiled)")


def test_the_real_nvcc_reads_the_list(machine):
    machine.use_real_tools().add_host_compiler()
    result = machine.run("explain", "-g", "A100", "-f", "json", "--nvcc", REAL_TOOLKIT)
    assert "list-unchecked" not in result.expect(0).codes
