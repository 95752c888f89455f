"""Packages that compile at run time are judged by the compiler that they will take."""

import shlex

import pytest
from compilers import (
    compiler,
    cupy_wheel,
    install,
    installed_in,
    nvrtc_wheel,
    openmm_wheel,
    shared_library,
    torch_wheel,
    triton_wheel,
)
from images import docker_archive
from machine import tool
from packages import SITE, conda_install, diagnostics, pip_files, pip_install
from scans import zipped
from windows_files import dll

FLASHINFER = ("flashinfer_python", "0.7.8", {"flashinfer/__init__.py": ""})
IMAGE_SITE = "usr/lib/python3/dist-packages"


def check(machine, gpus, *paths, driver="580", **options):
    arguments = ("-g", gpus, "--driver", driver, "-f", "json")
    return machine.run("check", *arguments, *(paths or ["venv"]), **options)


def findings(result):
    """The severity and code of each finding about compilers."""
    return [
        f"{entry['severity']} {entry['code']}"
        for entry in result.json["diagnostics"]
        if entry["code"].startswith(("compiler-", "cuda-major"))
    ]


def misfit(result):
    (entry,) = diagnostics(result, "compiler-unfit")
    return entry


def test_ptx_must_suit_the_driver_and_the_fix_works(machine):
    install(machine, openmm_wheel(), nvrtc_wheel("12.9"))
    assert findings(check(machine, "A100,H100", driver="575")) == []
    error = misfit(check(machine, "A100,H100", driver="550").expect(1))
    assert "NVRTC 12.9, and so fails on A100 (8.0) and H100 (9.0)" in error["message"]
    assert "(222)" in error["detail"]
    assert shlex.split(error["fix"]) == ["pip", "install", "nvidia-cuda-nvrtc-cu12==12.4.*"]
    install(machine, openmm_wheel(), nvrtc_wheel("12.4"), site="mended/site-packages")
    check(machine, "A100,H100", "mended", driver="550").expect(0)


def test_an_unstated_driver_is_an_assumption(machine):
    install(machine, openmm_wheel(), nvrtc_wheel("12.9"))
    machine.run("check", "-g", "H100", "venv").expect(0, "575.51.03 or newer, to read the PTX that")


@pytest.mark.parametrize(
    ("wheels", "gpu", "reason"),
    [
        ([cupy_wheel(), nvrtc_wheel("12.6")], "RTX 5080", "CUDA 12.6 is older than the GPU"),
        ([cupy_wheel(), nvrtc_wheel("12.8")], "RTX 5080", None),
        ([cupy_wheel(), nvrtc_wheel("12.8")], "12.1", None),  # capped at sm_120, which runs there
        ([cupy_wheel(), nvrtc_wheel("12.8")], "10.3", "CUDA 12.8 is older than the GPU"),
        ([cupy_wheel(13), nvrtc_wheel("13.0")], "P100", "CUDA 13.0 has dropped the GPU"),
        ([cupy_wheel(), nvrtc_wheel("12.9"), nvrtc_wheel("13.0")], "P100", None),
        ([torch_wheel("2.16.0", "13.2"), nvrtc_wheel("13.2")], "10.7", "older than the GPU"),
        ([torch_wheel("2.16.0", "13.4"), nvrtc_wheel("13.4")], "10.7", None),
        ([torch_wheel("1.13.1", "11.7", "sm_86"), nvrtc_wheel("11.7")], "RTX 4090", None),
        ([torch_wheel("1.12.1", "11.3", "sm_86"), nvrtc_wheel("11.3")], "RTX 4090", "older than"),
        ([triton_wheel("3.5.0", "12.8")], "12.1", "ptxas 12.8, and so fails"),
        ([triton_wheel("3.6.0", "12.8", "12.9")], "12.1", None),
        ([triton_wheel("3.6.0", "12.8", "12.9")], "11.0", "ptxas 12.9, and so fails"),
        ([FLASHINFER], "V100", "it needs capability 7.5 or higher"),
    ],
)
def test_a_compiler_against_a_gpu(machine, wheels, gpu, reason):
    install(machine, *wheels)
    result = check(machine, gpu)
    if reason:
        assert reason in misfit(result.expect(1))["message"]
    else:
        assert findings(result.expect(0)) == []


def test_triton_changes_over_at_another_gpu_in_another_release(machine):
    install(machine, triton_wheel("3.6.0", "12.9", "13.4"), site="old/site-packages")
    install(machine, triton_wheel("3.9.0", "12.9", "13.4"), site="new/site-packages")
    check(machine, "A100,H100", "old", driver="550").expect(0)
    error = misfit(check(machine, "A100,H100", "new", driver="550").expect(1))
    assert "ptxas 13.4, and so fails on H100 (9.0):" in error["message"]
    assert "TRITON_PTXAS_BLACKWELL_PATH" in error["fix"]


def test_numba_takes_the_linker_that_goes_with_its_bindings(machine):
    def linker(major, release):
        path = f"nvidia/cu{major}/lib/libnvJitLink.so.{major}"
        return f"nvidia_nvjitlink_cu{major}", release, {path: compiler(release)}

    install(machine, ("numba_cuda", "0.30.4", {}), ("cuda_bindings", "12.9.11", {}))
    install(machine, linker(12, "12.6"), linker(13, "13.0"))
    check(machine, "P100,H100").expect(0)
    assert "nvJitLink 12.6" in misfit(check(machine, "B200").expect(1))["message"]


def test_jax_does_not_take_the_ptxas_of_triton(machine):
    install(machine, ("jax_cuda12_pjrt", "0.10.2", {}), triton_wheel("3.5.0", "12.9"))
    assert findings(check(machine, "B200").expect(0)) == ["note compiler-assumed"]
    ptxas = {"nvidia/cuda_nvcc/bin/ptxas": compiler("12.4")}
    install(machine, ("nvidia_cuda_nvcc_cu12", "12.4.131", ptxas))
    assert "nvidia-cuda-nvcc-cu12==12.8.*" in misfit(check(machine, "B200").expect(1))["fix"]


def test_a_compiler_that_is_linked_in_serves_its_library_alone(machine):
    inside = ("NVRTC_ERROR_BUILTIN_OPERATION_FAILURE", "Cuda compilation tools, release 12.8, V12")
    in_ptx = "// Cuda compilation tools, release 11.0, V11"
    warp = shared_library(in_ptx, *inside, code="sm_90 compute_90")
    install(machine, ("warp_lang", "1.9.0", {"warp/bin/warp.so": warp}), cupy_wheel())
    assert findings(check(machine, "H100,12.1").expect(0)) == ["note compiler-assumed"]
    # Where it has no cubin for the GPU, Warp makes PTX.
    assert "NVRTC 12.8" in misfit(check(machine, "12.1", driver="560").expect(1))["message"]


def test_the_compiler_of_the_machine_is_assumed_wherever_the_check_runs(machine):
    install(machine, FLASHINFER)
    machine.add_toolkit("12.0", "90")
    result = check(machine, "T4,12.1", "venv", "--strict").expect(0, "one from CUDA 12.9 to")
    assert findings(result) == ["note compiler-assumed"]


def test_a_package_that_writes_its_own_ptx_has_a_row(machine):
    install(machine, ("taichi", "1.7.4", {"taichi/__init__.py": ""}))
    page = machine.run("check", "-g", "H100", "venv", "--strict").expect(0, "PTX of its own making")
    assert "name the file" not in page.said


def test_pytorch_for_the_cpu_compiles_nothing(machine):
    files = {"torch/version.py": "__version__ = '2.9.0+cpu'\ncuda: Optional[str] = None\n"}
    install(machine, ("torch", "2.9.0+cpu", files))
    assert findings(check(machine, "H100")) == []


def test_advice_for_pytorch_keeps_its_companions_in_step(machine):
    companions = [("torchvision", "0.29.2", {}), ("torchaudio", "2.11.0", {})]
    install(machine, torch_wheel("2.16.0", "13.2"), nvrtc_wheel("13.2"), *companions)
    command = misfit(check(machine, "10.7").expect(1))["fix"].split(": ", 1)[1]
    assert shlex.split(command)[3:] == [
        *("torch==2.16.*", "torchaudio==2.11.*", "torchvision==0.29.*"),
        *("--index-url", "https://download.pytorch.org/whl/cu134"),
    ]


def test_environments_do_not_lend_each_other_a_compiler(machine):
    install(machine, cupy_wheel(), nvrtc_wheel("12.6"), site="all/old/site-packages")
    install(machine, cupy_wheel(), nvrtc_wheel("12.9"), site="all/new/site-packages")
    install(machine, cupy_wheel(), site="all/bare/site-packages")
    result = check(machine, "RTX 5080", "all").expect(1)
    assert sorted(findings(result)) == ["error compiler-unfit", "note compiler-assumed"]
    assert misfit(result)["place"] == "all/old/site-packages/"


def test_wheels(machine):
    def wheel(name, version, files):
        path = f"{name}-{version}-cp311-cp311-manylinux_2_28_x86_64.whl"
        return machine.write(path, zipped(pip_files(name, version, files)))

    openmm = wheel(*openmm_wheel())
    check(machine, "H100", openmm, driver="550").expect(0, "one from CUDA 12.0 to 12.4")
    misfit(check(machine, "H100", openmm, wheel(*nvrtc_wheel("12.9")), driver="550").expect(1))
    torch = wheel(*torch_wheel("2.16.0", "13.2"))
    assert findings(check(machine, "H100", torch).expect(0)) == []
    assert "NVRTC 13.2" in misfit(check(machine, "10.7", torch).expect(1))["message"]
    # No NVRTC of its major version could do.
    error = misfit(check(machine, "P100", wheel(*cupy_wheel(13))).expect(1))
    assert "install a build of cupy" in error["fix"]


def test_a_conda_environment(machine):
    site = "lib/python3.11/site-packages"
    _, version, files = cupy_wheel()
    conda_install(machine, "cupy", version, {})
    conda_install(machine, "cupy-core", version, installed_in(site, ("cupy", version, files)))
    conda_install(machine, "cuda-nvrtc", "12.6.85", {"lib/libnvrtc.so.12": compiler("12.6")})
    conda_install(
        machine, "cuda-nvrtc", "12.9", {"lib/libnvrtc.so.12": compiler("12.9")}, "env/envs/b"
    )
    result = check(machine, "RTX 5080", "env").expect(1)
    assert findings(result) == ["error compiler-unfit"]
    assert misfit(result)["fix"] == "conda install cuda-version=12.8"


def test_an_image(machine):
    def check_image(gpu, system, env=()):
        layer = {**installed_in(IMAGE_SITE, FLASHINFER), **system}
        return check(machine, gpu, machine.write("image.tar", docker_archive(layer, env=env)))

    old = {"usr/local/cuda-12.4/bin/nvcc": compiler("12.4")}
    both = {**old, "usr/local/cuda-12.9/bin/nvcc": compiler("12.9")}
    assert findings(check_image("H100", {})) == ["warning compiler-missing"]
    assert findings(check_image("H100", old).expect(0)) == []
    assert findings(check_image("B200", old).expect(1)) == ["error compiler-unfit"]
    assert findings(check_image("B200", both).expect(0)) == ["warning compiler-unfit"]
    assert findings(check_image("B200", both, ["CUDA_HOME=/usr/local/cuda-12.9"])) == []
    check_image("B200", both, ["CUDA_HOME=/usr/local/cuda-12.4"]).expect(1)


def test_windows(machine):
    banner = b"Cuda compilation tools, release 12.9, V12.9.86\0"
    nvrtc = {"nvidia/cuda_nvrtc/bin/nvrtc64_120_0.dll": dll({".rdata": banner})}
    user = {"sim/sim.pyd": dll({".rdata": b"nvrtcGetPTX\0"}, imports=["nvrtc64_120_0.dll"])}
    install(machine, ("nvidia_cuda_nvrtc_cu12", "12.9.86", nvrtc), ("sim", "1.0", user))
    assert "NVRTC 12.9" in misfit(check(machine, "H100", driver="550").expect(1))["message"]


@pytest.mark.parametrize(("call", "status"), [("nvrtcGetPTX", 1), ("nvrtcGetCUBIN", 0)])
def test_a_program_without_a_row_is_told_by_its_calls(machine, call, status):
    """The program is really linked against NVRTC 13.2, whose release is read from the file."""
    nvrtc = tool("cuda-13.2/lib/libnvrtc.so.13")
    source = machine.write("sim.c", f"int {call}(void);\nint main(void) {{ return {call}(); }}\n")
    folder = machine.write("app/sim", "").parent
    (folder / nvrtc.name).symlink_to(nvrtc)
    link = ("cc", source, "-o", "app/sim", nvrtc, "-Wl,-rpath,$ORIGIN")
    machine.use_real_tools().call(*link).expect(0)
    result = check(machine, "H100", "app/sim", folder / nvrtc.name).expect(status)
    assert findings(result) == ["error compiler-unfit"] * status
    check(machine, "H100", "app", driver="595").expect(0)

    # A library that the program needs counts, unless it lies outside the program's environment.
    machine.call(*link[:-1], f"-Wl,-rpath,{nvrtc.parent}").expect(0)
    (folder / nvrtc.name).unlink()
    check(machine, "H100", "app/sim").expect(status)
    pip_install(machine, "demo", "1.0", {"demo/data": ""})
    machine.write("venv/bin/sim", (folder / "sim").read_bytes())
    assert findings(check(machine, "H100").expect(0)) == ["warning compiler-unfit"] * status


def test_a_package_for_another_major_version(machine):
    def cublas(name, major):
        return name, f"{major}.1", {f"nvidia/cu{major}/lib/libcublas.so.{major}": shared_library()}

    def opener(name, *libraries):
        return name, "4.9.5", {f"{name}/lib.so": shared_library(*libraries, code="sm_90")}

    install(machine, opener("ctranslate2", "libcublas.so.12"))
    install(machine, opener("either", "libcublas.so.12", "libcublas.so.13"))
    assert findings(check(machine, "H100")) == []
    install(machine, cublas("nvidia_cublas", 13))
    (warning,) = diagnostics(check(machine, "H100").expect(0), "cuda-major-differs")
    assert "ctranslate2 4.9.5 is built for CUDA 12" in warning["message"]
    check(machine, "H100", "venv", "--strict").expect(1)
    install(machine, cublas("nvidia_cublas_cu12", 12))
    check(machine, "H100", "venv", "--strict").expect(0)


def test_a_constant_is_found_across_the_blocks_of_a_large_file(machine):
    for padding in range((64 << 10) - 40, (64 << 10) + 2, 7):
        banner = "Cuda compilation tools, release 12.6, V12.6.1"
        install(machine, cupy_wheel(), nvrtc_wheel("12.6"))
        library = shared_library("x" * padding, banner)
        machine.write(f"{SITE}/nvidia/cuda_nvrtc/lib/libnvrtc.so.12", library)
        check(machine, "RTX 5080").expect(1, "NVRTC 12.6")


def test_a_finding_can_be_accepted_or_allowed(machine):
    install(machine, triton_wheel("3.5.0", "12.8"))
    check(machine, "12.1", "venv", "--allow-uncovered").expect(0, "ptxas 12.8")
    entry = "{package: triton, groups: [spark], reason: nothing is compiled there}"
    groups = "groups:\n- {name: spark, cc: '12.1', driver: '580'}\n"
    machine.write("gpuarch.yaml", f"{groups}accept:\n- {entry}\n")
    machine.run("check", "--strict", "venv").expect(0, "nothing is compiled there")
