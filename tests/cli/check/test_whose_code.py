"""Whose code a file is decides how `check` judges it."""

import json
import re

import pytest
from fatbins import container, cubin_of, elf, program, ptx
from packages import CUDA_13, SITE, diagnostics, install_torch, pip_files, pip_install
from scans import link, zipped

GENERAL = program("sm_75 sm_80 sm_90")
HOPPER = program("sm_90a")
NEW_PTX = program(container("compute_75", ptx_version="9.2"))


def check(machine, *arguments, gpus="T4", **env):
    return machine.run("check", "-g", gpus, "--driver", "580", "-f", "json", *arguments, **env)


def graded(result):
    return [(entry["severity"], entry["code"]) for entry in result.json["diagnostics"]]


def wheel(machine, name, files, version="1.0"):
    path = f"{name}-{version}-py3-none-manylinux_2_28_x86_64.whl"
    machine.write(path, zipped(pip_files(name, version, files)))
    return path


@pytest.mark.parametrize("others", [["sm_90"], ["sm_90a"], ["sm_90", "sm_75"], ["sm_75", "sm_100"]])
def test_every_container_of_own_code_must_load(machine, others):
    machine.write("app", program("sm_75 sm_80 sm_90", *others))
    assert graded(check(machine, "app").expect(1)) == [("error", "partial")]
    check(machine, "app", "--allow-partial").expect(0)


def test_an_object_is_a_part_of_a_build_and_a_program_is_not(machine):
    machine.write("objects/good.o", GENERAL)
    machine.write("objects/bad.o", HOPPER)
    check(machine, "objects").expect(1)
    check(machine, "objects", "--allow-partial").expect(0)
    link(machine, "programs/good", code=container("sm_75"))
    link(machine, "programs/bad", code=container("sm_90"))
    check(machine, "programs", "--allow-partial").expect(1)


@pytest.mark.parametrize(
    ("contents", "findings"),
    [
        ([HOPPER], [("error", "unserved")]),
        ([GENERAL, HOPPER], [("warning", "unserved")]),
        ([GENERAL, program("sm_80")], [("warning", "unserved")]),
        ([program("sm_75", "sm_80")], [("warning", "partial")]),
        ([program("sm_75", "sm_90a")], [("warning", "picks-at-run-time")]),
        ([GENERAL, NEW_PTX], [("error", "unserved")]),
        ([program("sm_75", container("compute_75", ptx_version="9.2"))], [("error", "partial")]),
    ],
)
def test_a_package_from_an_index_that_has_no_row(machine, contents, findings):
    files = {f"demo/_{number}.so": each for number, each in enumerate(contents)}
    pip_install(machine, "demo", "1.0", files)
    result = check(machine, "venv")
    assert [each for each in graded(result) if each[0] != "note"] == findings
    assert result.json["diagnostics"][0]["place"].endswith(list(files)[-1])


def test_the_same_files_are_own_code_unless_they_came_from_an_index(machine):
    files = {"demo/_C.so": GENERAL, "demo/_hopper.so": HOPPER}
    check(machine, wheel(machine, "demo", files)).expect(1, "judged as own code")
    check(machine, wheel(machine, "xformers", files)).expect(0)
    pip_install(machine, "demo", "1.0", files)
    (package,) = check(machine, "venv").expect(0).json["packages"]
    assert (package["name"], package["version"]) == ("demo", "1.0")
    assert [(group["name"], group["verdict"]) for group in package["groups"]] == [("T4", "partial")]
    check(machine, f"{SITE}/demo/_hopper.so").expect(1)
    origin = {"url": "file:///demo-1.0-py3-none-manylinux_2_28_x86_64.whl", "archive_info": {}}
    machine.write(f"{SITE}/demo-1.0.dist-info/direct_url.json", json.dumps(origin))
    check(machine, "venv").expect(1)


@pytest.mark.parametrize(
    ("name", "severity"), [("torchao", "note"), ("demo", "warning"), ("torchvision", "error")]
)
def test_a_row_makes_code_for_other_gpus_a_note_or_an_error(machine, name, severity):
    pip_install(machine, name, "1.0", {"p/_C.so": GENERAL, "p/_hopper.so": HOPPER})
    assert [entry["severity"] for entry in diagnostics(check(machine, "venv"), "unserved")] == [
        severity
    ]


@pytest.mark.parametrize(
    ("beside", "status"), [("p/_C.so", 0), ("p.libs/libcurand-1a2b.so.10", 1), ("p/kernels.o", 1)]
)
def test_only_its_own_libraries_serve_in_place_of_a_library(machine, beside, status):
    hopper = link(machine, "hopper.so", code=container("sm_90"), soname="hopper.so").read_bytes()
    general = link(machine, "general.so", code=container("sm_75"), soname="general.so").read_bytes()
    other = GENERAL if beside.endswith(".o") else general
    pip_install(machine, "demo", "1.0", {"p/_hopper.so": hopper, beside: other})
    check(machine, "venv").expect(status)


@pytest.mark.parametrize(
    ("name", "advice"),
    [("demo", "a build of demo that brings this library"), ("cutensor_cu13", "no flag of yours")],
)
def test_a_bundled_library_changes_with_its_wheel(machine, name, advice):
    pip_install(machine, name, "1.0", {"p.libs/libcutensor-1a2b.so.2": program("sm_90")})
    result = check(machine, "venv").expect(1, advice)
    assert ("brings this library" in result.said) == (name == "demo")


def test_torchvision_changes_with_pytorch(machine):
    install_torch(machine)
    pip_install(machine, "torchvision", "0.24.0", {"torchvision/_C.so": program(CUDA_13)})
    (error,) = diagnostics(check(machine, "venv", gpus="V100").expect(1), "unserved")
    assert "torchvision==" in error["fix"]


def test_test_data_and_loose_code_neither_fail_nor_serve(machine):
    loose = {"p/a.ptx": ptx("103a"), "p/old.ptx": ptx("50"), "p/tests/x.so": HOPPER}
    pip_install(machine, "demo", "1.0", loose)
    check(machine, "venv", "--strict").expect(0, "test data or loose code")
    pip_install(machine, "demo", "1.0", {**loose, "p/tests/y.so": GENERAL, "p/_C.so": HOPPER})
    check(machine, "venv").expect(1)


@pytest.mark.parametrize(
    ("name", "module", "severity"),
    [("demo", "demo/_C.so", "warning"), ("cupy", "cupy_backends/cuda/libs/nccl.so", "note")],
)
def test_a_library_of_the_machine_never_fails_an_environment(machine, name, module, severity):
    nccl = link(machine, "host/libnccl.so.2", code=container("sm_90"), soname="libnccl.so.2")
    needer = link(machine, "needer.so", nccl, code=container("sm_75"), soname="needer.so")
    pip_install(machine, name, "1.0", {module: needer.read_bytes()})
    result = check(machine, "venv", LD_LIBRARY_PATH=nccl.parent).expect(0)
    assert [entry["severity"] for entry in diagnostics(result, "unserved")] == [severity]
    check(machine, "venv", "needer.so", LD_LIBRARY_PATH=nccl.parent).expect(1)


def test_nor_does_a_library_that_such_a_library_needs(machine):
    kernels = link(
        machine, "host/libcudnn_ops.so", code=container("sm_90"), soname="libcudnn_ops.so"
    )
    front = link(machine, "host/libfront.so", kernels, soname="libfront.so")
    needer = link(machine, "needer.so", front, code=container("sm_75"), soname="needer.so")
    pip_install(machine, "demo", "1.0", {"demo/_C.so": needer.read_bytes()})
    check(machine, "venv", LD_LIBRARY_PATH=front.parent).expect(0, "no part of the environment")
    check(machine, "needer.so", LD_LIBRARY_PATH=front.parent).expect(1)


@pytest.mark.parametrize(("second", "status"), [("stage1", 0), ("stage2", 1)])
def test_bare_code_is_an_alternative_only_to_the_same_kernels(machine, second, status):
    machine.write("out/a.cubin", cubin_of(75, {"stage1": "works"}))
    machine.write("out/b.cubin", cubin_of(90, {second: "works"}))
    check(machine, "out", "--strict", gpus="T4,H100").expect(status)
    check(machine, "out/a.cubin", "out/b.cubin", gpus="T4,H100").expect(status)
    check(machine, "out", gpus="T4,A100").expect(1)


def test_a_file_for_another_processor(machine):
    machine.write("x86.so", elf({".nv_fatbin": container("sm_90")}))
    machine.write("arm.so", elf({".nv_fatbin": container("sm_90")}, machine=183))
    check(machine, "x86.so", gpus="GH200").expect(1, "for amd64 processors", "linux/arm64")
    check(machine, "arm.so", gpus="GH200,H100").expect(0)


def test_a_range_is_for_the_files_processor_and_shares_columns(machine):
    machine.write("x86.so", elf({".nv_fatbin": container("sm_80 sm_90")}))
    machine.write("arm.so", elf({".nv_fatbin": container("sm_80 sm_90")}, machine=183))

    def members(path):
        (file,) = check(machine, path, gpus="8.0-9.0").json["files"]
        return {group["cc"] for group in file["groups"]}

    assert members("arm.so") - members("x86.so") >= {"8.7"}
    page = machine.run("check", "-g", "8.0-9.0", "x86.so").expect(0).stdout
    assert page.splitlines()[1].split() == ["x86.so", "compatible"]


def test_two_releases_of_a_package_are_told_apart(machine):
    paths = [wheel(machine, "torchvision", {"v/_C.so": HOPPER}, each) for each in ("1.0", "2.0")]
    page = machine.run("check", "-g", "T4", *paths).expect(1)
    page.expect(1, f"error: {paths[0]}!v/_C.so", f"error: {paths[1]}!v/_C.so")


def test_groups_share_an_error_only_for_one_reason(machine):
    pip_install(machine, "demo", "1.0", {"demo/_C.so": program("sm_80")})
    errors = diagnostics(check(machine, "venv", gpus="V100,T4,H100,B200").expect(1), "unserved")
    assert [[word in error["detail"] for word in ("T4", "B200")] for error in errors] == [
        [True, False],
        [False, True],
    ]


def test_the_flags_for_published_packages_are_given_once(machine):
    for name in ("one", "two"):
        pip_install(machine, name, "1.0", {f"{name}/_C.so": program("sm_90")})
    page = machine.run("check", "-g", "T4,H100", "venv").expect(1, "has code for T4, or build")
    assert page.stdout.count("code=sm_75") == 1


def test_advice_never_names_the_toolkit_that_a_library_has(machine):
    code = program(container("sm_75 sm_80 sm_90 compute_90", ptx_version="8.8"))
    pip_install(machine, "nvidia_cudnn_cu12", "9.29", {"nvidia/libcudnn_cnn.so.9": code})
    result = check(machine, "venv", gpus="V100").expect(1)
    assert result.json["diagnostics"][0]["fix"].endswith("install 'nvidia-cudnn-cu12==9.10.2.21'")


def test_a_name_with_a_line_break_forges_no_line(machine):
    pip_install(machine, "demo", "1.0", {"demo/_C.so": program(*["sm_90"] * 2)})
    machine.write(f"{SITE}/demo/a\nerror: forged.so", program("sm_90"))
    record = 'demo/_C.so,,\n"demo/a\nerror: forged.so",,\n'
    machine.write(f"{SITE}/demo-1.0.dist-info/RECORD", record)
    page = machine.run("check", "-g", "T4", "venv").expect(1, "a\\x0aerror: forged.so").stdout
    assert not any(line.strip().startswith("error: forged") for line in page.splitlines())


def test_the_table_is_as_wide_as_columns_allows(machine):
    pip_install(machine, "a_package_with_quite_a_long_name", "1.0", {"p/_C.so": program(CUDA_13)})
    command = ("check", "-g", "T4,A100,A10,L4,H100,B200,B300,RTX 5090,RTX 4090", "venv")
    assert machine.run(*command).stdout.count("PACKAGE") == 2
    assert machine.run(*command, COLUMNS=200).stdout.count("PACKAGE") == 1


def test_the_toolkits_that_the_advice_names_take_its_flags(machine):
    machine.write("app", program(CUDA_13))
    fix = check(machine, "app", gpus="7.0+").expect(1).json["diagnostics"][0]["fix"]
    flags, oldest = re.fullmatch(r"rebuild with (.*); use CUDA ([\d.]+) .*", fix).groups()
    machine.run("check", "-g", "7.0+", "--cuda", oldest, f"--archs={flags}").expect(0)


def test_one_note_stands_for_the_files_that_are_not_counted(machine):
    for name in ("first", "second"):
        loose = {f"{name}/{target}.ptx": ptx(target) for target in ("80", "90")}
        lto = {f"{name}/{number}.fatbin": b"\xed\x43\x4e\x7f" + bytes(60) for number in (1, 2)}
        pip_install(machine, name, "1.0", {**loose, **lto, f"{name}/_C.so": GENERAL})
    result = check(machine, "venv", gpus="T4,A100").expect(0)
    (note,) = diagnostics(result, "unserved")
    assert note["detail"].endswith("more files of: first and second")
    assert len(diagnostics(result, "intermediate-code")) == 1


def test_the_assumed_driver_runs_every_file(machine):
    machine.write("old", program(container("compute_75", ptx_version="8.7")))
    machine.write("new", program(container("sm_90 compute_90", ptx_version="9.0")))
    result = machine.run("check", "-g", "H100", "-f", "json", "old", "new").expect(0)
    (note,) = diagnostics(result, "driver-assumed")
    assert "driver 580" in note["message"]


def test_that_nothing_was_found_is_said_once(machine):
    path = wheel(machine, "demo", {"demo/a.py": b""})
    assert machine.run("check", "-g", "T4", path).expect(1).stdout.count("no GPU code") == 1
