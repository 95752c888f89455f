"""What an image says of itself, and the page for images and for what cannot be read."""

import json
import re
import struct

import pytest
from fatbins import container, elf, padded, program
from images import docker_archive, oci_files, tar
from packages import CUDA_13, diagnostics, pip_files, torch_files

APP = {"app": program("sm_80 sm_90")}
NEEDS_12_9 = {"app": program(container("compute_80", ptx_version="8.8"))}
REQUIRE = "cuda>=12.8 brand=tesla,driver>=535,driver<536 brand=nvidia,driver>=535,driver<536"


def check(machine, files, gpu, driver, *arguments, env=()):
    machine.write("image.tar", docker_archive(files, env=env))
    stated = ["--driver", driver] if driver else []
    return machine.run("check", "-g", gpu, *stated, *arguments, "image.tar")


def test_the_page_is_that_of_an_environment(machine):
    torch = pip_files("torch", "2.9.0", torch_files("2.9.0", "13.0", CUDA_13))
    files = {f"opt/site-packages/{path}": contents for path, contents in torch.items()}
    files["usr/lib/libcublas.so.13"] = program(CUDA_13)
    files["var/lib/dpkg/info/libcublas-13-0:amd64.list"] = "/.\n/usr/lib/libcublas.so.13\n"
    files["srv/app"] = program("sm_70 sm_90")
    files = {
        path: text if isinstance(text, bytes) else text.encode() for path, text in files.items()
    }
    result = check(machine, files, "V100,H100", "580")
    result.expect(
        1, "libcublas-13-0 fails native torch 2.9.0 fails native", "image.tar!srv/app native"
    )
    result.expect(1, "error: torch/lib/libtorch_cuda.so: V100", "install PyTorch 2.9 with cu126")


@pytest.mark.parametrize(
    ("gpu", "driver", "severities"),
    [
        ("A100", "570.86.15", []),
        ("A100", "535.104.05", []),
        ("A100", "545.23.06", ["warning"]),
        ("RTX 3090", "535.104.05", ["warning"]),
        ("8.0", "535.104.05", ["note"]),
        ("A100", None, ["note"]),
    ],
)
def test_its_requirement_is_never_a_failure(machine, gpu, driver, severities):
    env = [f"NVIDIA_REQUIRE_CUDA={REQUIRE}", "CUDA_VERSION=13.0.1"]
    result = check(machine, APP, gpu, driver, "-f", "json", env=env).expect(0)
    assert [each["severity"] for each in diagnostics(result, "image-requirement")] == severities


@pytest.mark.parametrize(
    ("env", "phrase"),
    [
        (["NVIDIA_REQUIRE_ARCH=arch>=9.0"], "NVIDIA_REQUIRE_ARCH (arch>=9.0) is not met by A100"),
        (["CUDA_VERSION=12.8.1"], "CUDA_VERSION (cuda>=12.8) is not met by A100, with driver 545"),
        (["NVIDIA_REQUIRE_CUDA=cuda=>12"], "cannot read 'cuda=>12' in its NVIDIA_REQUIRE_CUDA"),
        (["NVIDIA_REQUIRE_CUDA=cuda>=13.0", "NVIDIA_DISABLE_REQUIRE=true"], None),
        (["NVIDIA_REQUIRE_JETPACK_HOST_MOUNTS=base-only"], None),
        (["TORCH_CUDA_ARCH_LIST=9.0"], "TORCH_CUDA_ARCH_LIST, which code that is compiled at run"),
        (["CUDAARCHS=90"], "its CUDAARCHS"),
        (["CUDA_VERSION=12.0.1", "CUDAARCHS=80;100"], "CUDA 12.0 rejects it"),
        (["CUDAARCHS=all-major"], None),
        (["CUDA_VERSION=12.0.1", "CUDAARCHS=all-major"], None),
        (["TORCH_CUDA_ARCH_LIST=8.0 9.0+PTX", "CUDAARCHS=native"], None),
    ],
)
def test_its_environment(machine, env, phrase):
    result = check(machine, APP, "A100", "545", "--strict", env=env)
    if phrase:
        result.expect(1, "warning: image.tar:", phrase, "--strict makes")
    else:
        result.expect(0)


def forward_driver(branches, folder="compat"):
    text = json.dumps({"CUDA version": "12.9", "Driver": branches}).encode() + b"\0"
    note = struct.pack("<III", 8, len(text), 1) + b"NVIDIA\0\0" + padded(text)
    sections = {".note.cuda.fwd_compatibility": note} if branches else {}
    return {f"usr/local/cuda/{folder}/libcuda.so.575.57.08": elf(sections)}


@pytest.mark.parametrize(
    ("gpu", "driver", "branches", "status", "phrase"),
    [
        ("A100", "535", [535, 550], 0, "gives CUDA level 12.9 to A100"),
        ("A100", "545", [535, 550], 1, "host branch 545 is not among"),
        ("A100", "545", None, 0, "gives CUDA level 12.9 to A100"),
        ("RTX 3090", "535", [535, 550], 1, "RTX 3090 cannot run it"),
        ("8.0", "535", [535, 550], 1, "not known as a data-centre GPU"),
    ],
)
def test_its_forward_compatibility_driver(machine, gpu, driver, branches, status, phrase):
    check(machine, {**NEEDS_12_9, **forward_driver(branches)}, gpu, driver).expect(status, phrase)


@pytest.mark.parametrize(
    ("gpu", "driver", "folder", "severities"),
    [
        ("RTX 3090", "535", "compat", ["error"]),
        ("RTX 3090", "580", "compat", []),
        ("RTX A6000", "535", "compat", ["warning"]),
        ("RTX 3090", "535", "compat/lib.real", ["note"]),
        ("RTX 3090", "535", "compat_orin", []),
    ],
)
def test_a_gpu_that_cannot_run_that_driver(machine, gpu, driver, folder, severities):
    files = {"app": program("sm_86"), **forward_driver([535], folder)}
    result = check(machine, files, gpu, driver, "-f", "json").expect(int("error" in severities))
    assert [entry["severity"] for entry in diagnostics(result, "forward-driver")] == severities


def test_the_drivers_that_are_taken_only_where_they_work(machine):
    files = {**NEEDS_12_9, **forward_driver([535], "compat/lib.real")}
    check(machine, files, "A100", "535").expect(0, "gives CUDA level 12.9 to A100")
    files = {**NEEDS_12_9, **forward_driver([540], "compat_orin")}
    check(machine, files, "8.7", "540").expect(0, "gives CUDA level 12.9 to 8.7")


def test_that_driver_counts_only_inside_its_image(machine):
    machine.write("outside", NEEDS_12_9["app"])
    files = {**NEEDS_12_9, **forward_driver([535])}
    result = check(machine, files, "A100", "535", "-f", "json", "outside").expect(1)
    verdicts = {file["path"]: file["groups"][0]["verdict"] for file in result.json["files"]}
    assert verdicts == {"outside": "fails", "image.tar!app": "jit"}


def test_what_is_unread_is_counted_and_never_called_empty(machine):
    machine.write("site/root.squashfs", b"hsqs" + bytes(24) + b"\4\0\0\0" + bytes(200))
    check = ("check", "-g", "H100", "site")
    machine.run(*check).expect(1, "in what could be read of site", "Left 1 file unread.")
    machine.write("site/app", APP["app"])
    result = machine.run(*check, "-f", "json").expect(0)
    assert [each["path"] for each in result.json["unread"]] == ["site/root.squashfs"]
    machine.run(*check, "--strict").expect(1)


@pytest.mark.parametrize(
    ("gpu", "processor", "is_wrong"),
    [
        ("GH200", "amd64", True),
        ("GB200", "amd64", True),
        ("Jetson AGX Orin", "amd64", True),
        ("DGX Spark", "amd64", True),
        ("GH200", "arm64", False),
        ("H100,B200", "amd64", False),
        ("H100", "arm64", False),
    ],
)
def test_a_gpu_that_comes_with_an_arm_processor(machine, gpu, processor, is_wrong):
    layer = tar({"app.fatbin": container("sm_87 sm_90 sm_100 sm_121")})
    machine.write("image.tar", tar(oci_files(layer, processor=processor)))
    result = machine.run("check", "-g", gpu, "-f", "json", "image.tar").expect(int(is_wrong))
    assert bool(diagnostics(result, "image-processor")) == is_wrong


def test_a_list_is_mended_in_the_dockerfile(machine):
    result = check(machine, APP, "A100", "580", env=["CUDAARCHS=90"])
    result.expect(0, "ENV CUDAARCHS='80'")


def test_no_code_runs_where_that_driver_cannot(machine):
    files = {"app": program("sm_86"), **forward_driver([535])}
    assert re.search(r"!app +fails", check(machine, files, "RTX 3090", "535").expect(1).stdout)
    (file,) = check(machine, files, "RTX 3090", "535", "-f", "json").json["files"]
    assert file["groups"][0]["verdict"] == "fails"
    assert "(804)" in file["groups"][0]["cuda_error"]


def test_an_entry_to_accept_does_not_name_the_image(machine):
    files = {"opt/app": program("sm_90")}
    check(machine, files, "A100", "580").expect(1, '{file: "opt/app", groups: ["A100"]')
    entry = "{file: opt/app, groups: [A100], code: unserved, reason: known}"
    machine.write("team.yaml", f"groups: [{{gpu: A100}}]\naccept: [{entry}]\n")
    machine.run("check", "-i", "team.yaml", "image.tar").expect(0, "accepted")
