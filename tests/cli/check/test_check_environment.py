"""`check` on whole environments: packages, the page, and the advice that fits each."""

import json

import pytest
from fatbins import container, program
from packages import (
    CUDA_13,
    SITE,
    conda_install,
    diagnostics,
    install_torch,
    pip_install,
    torch_files,
)

NVIDIA = {
    "nvidia_cublas": {"nvidia/cu13/lib/libcublasLt.so.13": program(CUDA_13, "sm_90a", "sm_75")},
    "nvidia_cudnn_cu13": {"nvidia/cudnn/lib/libcudnn_cnn.so.9": program(CUDA_13, "sm_75")},
    "nvidia_cusparselt_cu13": {"nvidia/libcusparseLt.so.0": program("sm_80 sm_90 sm_100", "sm_75")},
    "nvidia_cufile": {"nvidia/cu13/lib/libcufile.so.0": program("sm_75 sm_80 sm_90 compute_90")},
}


@pytest.fixture
def venv(machine):
    install_torch(machine)
    for name, files in NVIDIA.items():
        pip_install(machine, name, "1.0", files)
    pip_install(machine, "sympy", "1.14", {"sympy/__init__.py": ""})
    return machine.work / "venv"


def check(machine, gpus, *arguments, driver="580"):
    return machine.run("check", "-g", gpus, "--driver", driver, *arguments)


def packages(result):
    return {file["path"].split("/")[-1]: file["package"] for file in result.json["files"]}


def test_a_good_environment_is_a_row_for_each_package(machine, venv):
    result = check(machine, "T4,A100,H100,B200", "--strict", venv).expect(0)
    assert [" ".join(line.split()) for line in result.stdout.splitlines()[:7]] == [
        "PACKAGE T4 A100 H100 B200",
        "nvidia-cublas 1.0 native native native native",
        "nvidia-cudnn-cu13 1.0 native native native native",
        "nvidia-cufile 1.0 native native native jit",
        "nvidia-cusparselt-cu13 1.0 native native native native",
        "torch 2.9.0 native native native native",
        "torch 2.9.0 (compiles at run time) native native native native",
    ]
    result.expect(0, "known to pick their code at run time", "GPUDirect Storage compiles PTX")
    assert str(machine.work) not in result.stdout


def test_one_error_speaks_for_pytorch_and_its_libraries(machine, venv):
    result = check(machine, "V100,H100", venv)
    result.expect(1, "error: torch/lib/libtorch_cuda.so: V100 (7.0) is not served")
    result.expect(
        1,
        "likewise in: nvidia-cublas and nvidia-cudnn-cu13",
        "the same fix mends: nvidia-cufile",
        "2.9 with cu126",
    )
    assert result.stdout.count("error:") == 1
    assert "rebuild" not in result.said
    (error, *_) = diagnostics(check(machine, "V100", "-f", "json", "venv"), "unserved")
    assert (machine.work / error["place"]).is_file()


@pytest.mark.parametrize(
    ("release", "gpus", "driver", "advice"),
    [
        ("2.9.1", "GTX 1080", "580", "PyTorch 2.9 with cu126, which"),
        ("2.16.0", "GTX 1080,H100", "580", '"torch==2.14.*" --index-url'),
        ("2.11.0", "V100", "580", "PyTorch 2.11 with cu126, which"),
        ("2.10.0", "V100,B200", "580", "PyTorch 2.10 with cu128, which"),
        ("2.12.0", "V100,B200", "580", "PyTorch 2.10 with cu128, which"),
        ("2.12.0", "P100", "470", "PyTorch 2.7 with cu118, which"),
        ("2.12.0", "P100,B200", "580", "cu126 for P100; PyTorch 2.12 with cu130 for B200"),
        ("2.12.0", "3.5", "470", "a build from source for 3.5"),
        ("9.0.0", "V100", "580", "the builds of PyTorch 9.0 are not in the built-in table"),
    ],
)
def test_the_build_of_pytorch_to_install(machine, release, gpus, driver, advice):
    install_torch(machine, release)
    check(machine, gpus, "venv", driver=driver).expect(1, advice)


def test_pytorch_for_arm_has_builds_of_its_own(machine):
    install_torch(machine, "2.12.0", targets="sm_90", tag="manylinux_2_28_aarch64")
    check(machine, "T4", "venv").expect(1, "a build from source for T4")
    check(machine, "11.0", "venv").expect(1, "PyTorch 2.12 with cu130")


def test_what_only_came_along_with_pytorch_is_a_warning(machine):
    library = "nvidia/libcusparseLt.so.0"
    pip_install(machine, "nvidia_cusparselt", "0.6", {library: program("sm_80 sm_90")})
    check(machine, "T4", "venv").expect(1, "install NVIDIA's build of it for another CUDA release")
    install_torch(machine)
    check(machine, "T4", "venv").expect(0, "warning:", "needs it only for 2:4 sparse products")
    check(machine, "T4", "--strict", "venv").expect(1)
    check(machine, "T4", f"{SITE}/{library}").expect(1)


def test_the_advice_fits_who_built_it(machine):
    files = {"demo/_C.so": program("sm_90")}
    pip_install(machine, "demo", "1.0", files)
    check(machine, "A100", "venv").expect(1, "package: demo 1.0", "install a build of demo")
    pip_install(machine, "demo", "1.0", files, tag="linux_x86_64")
    check(machine, "A100", "venv").expect(1, "install a build of demo")
    for origin in ({"dir_info": {}}, {"url": "file:///demo-1.0-py3-none-linux_x86_64.whl"}):
        machine.write(f"{SITE}/demo-1.0.dist-info/direct_url.json", json.dumps(origin))
        check(machine, "A100", "venv").expect(1, "demo again under `gpuarch exec`", "code=sm_80")


def test_records_as_pip_writes_them(machine):
    for path in (f'{SITE}/a,"b".so', "venv/bin/tool", f"{SITE}/stray.so"):
        machine.write(path, program("sm_90"))
    machine.write(f"{SITE}/odd_one-2.dist-info/RECORD", '"a,""b"".so",,\n../../../bin/tool,,\n')
    result = check(machine, "H100", "-f", "json", "venv").expect(0)
    assert packages(result) == {'a,"b".so': "odd-one", "tool": "odd-one", "stray.so": None}
    check(machine, "H100", "venv").expect(0, "PACKAGE OR FILE", "odd-one 2 native", "stray.so")


def test_a_conda_environment(machine):
    site = "lib/python3.11/site-packages"
    torch = {f"{site}/{path}": text for path, text in torch_files("2.9.0", "13.0", CUDA_13).items()}
    install_torch(machine, site=f"env/{site}")
    conda_install(machine, "pytorch", "2.9.0", torch)
    conda_install(machine, "libcublas", "13.1", {"lib/libcublas.so.13": program(CUDA_13)})
    machine.write("env/conda-meta/cut-1-0.json", '{"files": ["lib/libcublas.so.1')
    result = check(machine, "H100", "-f", "json", "env").expect(0)
    assert packages(result) == {"libcublas.so.13": "libcublas", "libtorch_cuda.so": "pytorch"}
    check(machine, "V100", "env").expect(1, "likewise in: libcublas", "conda")


def test_one_package_in_two_environments(machine):
    install_torch(machine, site="a")
    install_torch(machine, site="b", targets="sm_80")
    check(machine, "H100", "a", "b").expect(
        1, "2.9.0 in a/ native", "2.9.0 in b/ fails", "error: b/torch/lib/"
    )


def test_paths_are_never_broken(machine):
    path = "build/" + "a long name/" * 10 + "lib.so"
    machine.write(path, program("sm_80"))
    lines = check(machine, "H100", machine.work / "build").expect(1).stdout.splitlines()
    assert path in lines
    assert f"error: {path}:" in lines


BITSANDBYTES = {
    "bitsandbytes/libbitsandbytes_cuda118.so": program("sm_60 sm_70 sm_90"),
    "bitsandbytes/libbitsandbytes_cuda124.so": program("sm_60 sm_70 sm_90"),
    "bitsandbytes/libbitsandbytes_cuda128.so": program("sm_70 sm_90 sm_100"),
}


def used(result):
    return [file["path"][-6:-3] for file in result.json["files"] if file["groups"][0]["used"]]


@pytest.mark.parametrize(
    ("cuda", "chosen", "status"),
    [("12.8", "128", 0), ("12.9", "128", 0), ("12.6", "124", 1), ("12.1", "124", 1)],
)
def test_bitsandbytes_follows_pytorch(machine, cuda, chosen, status):
    install_torch(machine, cuda=cuda)
    pip_install(machine, "bitsandbytes", "0.50", BITSANDBYTES)
    result = check(machine, "B200", "-f", "json", "venv").expect(status)
    assert used(result) == [chosen, "uda"]


def test_bitsandbytes_without_a_library_to_choose(machine):
    pip_install(machine, "bitsandbytes", "0.50", BITSANDBYTES)
    check(machine, "V100,B200", "venv").expect(0, "assumed libbitsandbytes_cuda128")
    check(machine, "P100,B200", "venv").expect(1)
    install_torch(machine, cuda="13.0")
    check(machine, "H100", "venv").expect(1, "has no library for CUDA 13")
    check(machine, "H100", "--allow-uncovered", "venv").expect(0, "has no library for CUDA 13")


def test_tiny_cuda_nn_takes_the_highest_module_that_the_gpu_reaches(machine):
    modules = {
        "tinycudann_bindings/_75_C.so": program("sm_75 compute_75"),
        "tinycudann_bindings/_86_C.so": program("sm_86"),
    }
    pip_install(machine, "tinycudann", "2.0", modules)
    check(machine, "T4,A100,A10", "venv").expect(0, "tinycudann 2.0 native jit native")
    check(machine, "H100", "venv").expect(1, "_86_C.so: H100 (9.0) is not served")
    check(machine, "V100", "venv").expect(1)


def test_vllm_has_files_for_particular_gpus(machine):
    files = {
        "vllm/_C.abi3.so": program(CUDA_13, "sm_80 sm_89"),
        "vllm/vllm_flash_attn/_vllm_fa2_C.so": program(container("sm_80 compute_80", True, "9.2")),
        "vllm/vllm_flash_attn/_vllm_fa3_C.so": program(*["sm_90a"] * 9),
    }
    pip_install(machine, "vllm", "0.35", files)
    check(machine, "T4,A100", "--strict", "venv").expect(0, "vllm 0.35 native native")
    check(machine, "H100", "venv").expect(1, "_vllm_fa2_C.so: H100", "too new for driver 580")
    check(machine, "H100,B200", "--strict", "venv", driver="595").expect(0, "compiles PTX")
    check(machine, "V100", "venv").expect(1, "error: vllm/_C.abi3.so: V100")


def test_sgl_kernel_does_without_its_flash_attention(machine):
    files = {
        "sgl_kernel/flash_ops.abi3.so": program("sm_80 sm_86 sm_90a"),
        "sgl_kernel/spatial_ops.abi3.so": program("sm_100f"),
        "sgl_kernel/sm100/common_ops.abi3.so": program("sm_80 sm_90 sm_100a"),
    }
    pip_install(machine, "sgl_kernel", "0.3", files)
    check(machine, "B200", "--strict", "venv").expect(0, "flash_ops.abi3.so: not counted on B200")
    check(machine, "B300", "venv").expect(1, "sgl-kernel 0.3 fails")


def test_onnxruntime_builds_some_operators_for_newer_gpus_alone(machine):
    code = program("sm_75 sm_80 sm_90a sm_120a", "sm_80 sm_90a sm_120a")
    pip_install(machine, "ort", "1.32", {"ort/libonnxruntime_providers_cuda.so": code})
    check(machine, "T4", "venv").expect(0, "known to pick their code")
    check(machine, "B200", "venv").expect(1, "install a build of ort")


@pytest.mark.parametrize("line", ["cuda: Optional[str] = None", "cuda = None"])
def test_a_pytorch_without_cuda_does_not_pass_in_silence(machine, line):
    pip_install(machine, "torch", "2.9.0+cpu", {"torch/version.py": f"{line}\nhip = '6.4'\n"})
    pip_install(machine, "other", "1.0", {"other/_C.so": program(CUDA_13)})
    for operand in ("venv", "./venv/", ".", SITE, machine.work / "venv"):
        check(machine, "A100", operand).expect(1, "built without CUDA", '"torch==2.9.*"')
    check(machine, "A100", "--allow-uncovered", "venv").expect(0)
    for operand in (f"{SITE}/other", f"{SITE}/other/_C.so"):
        check(machine, "A100", "--strict", operand).expect(0)


def test_an_environment_with_only_a_pytorch_for_the_cpu(machine):
    pip_install(machine, "torch", "2.9.0+cpu", {"torch/version.py": "cuda = None\n"})
    result = check(machine, "A100", "venv").expect(1, "built without CUDA", '"torch==2.9.*"')
    assert result.stdout.count("error:") == 1


def test_the_command_of_a_fix_stands_whole_on_a_line(machine):
    install_torch(machine)
    lines = [line.strip() for line in check(machine, "V100", "venv").expect(1).stdout.splitlines()]
    (command,) = [line for line in lines if "pip install" in line]
    assert command.startswith("pip install") and command.endswith("/whl/cu126")
