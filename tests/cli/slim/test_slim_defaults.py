"""With default settings, `slim` destroys nothing that was not asked for."""

import re
import zipfile

import pytest
from fatbins import program
from slimming import held, large_container

LIBRARY = program(large_container("sm_80 sm_90"))
HOPPER = "groups:\n  - {name: hopper, gpu: H100, driver: '580'}\n"
SLIM = ["slim", "-g", "H100", "--driver", "580"]
A100 = "NVIDIA A100-SXM4-80GB|8.0"


@pytest.mark.parametrize("place", ["../home/.config/gpuarch", "../sysroot/etc/gpuarch"])
def test_a_default_inventory_must_be_named(machine, place):
    machine.write(f"{place}/gpuarch.yaml", HOPPER)
    library = machine.write("site/a.so", LIBRARY)
    refusal = machine.run("slim", "site").expect(2, "only when it is named")
    machine.run("slim", "--dry-run", "site").expect(0, "1 of 1")
    machine.run("slim", "site/a.so", "-o", "copy.so").expect(0)
    assert library.read_bytes() == LIBRARY
    (option,) = re.findall(r"fix: add (.*)", refusal.stderr)
    machine.shell(f"gpuarch slim site {option}").expect(0)
    assert held(library.read_bytes()) == ["sm_90"]


@pytest.mark.parametrize(
    ("name", "variables"), [("gpuarch.yaml", {}), ("f.yaml", {"GPUARCH_INVENTORY": "f.yaml"})]
)
def test_a_projects_inventory_decides(machine, name, variables):
    machine.write(name, HOPPER)
    library = machine.write("site/a.so", LIBRARY)
    machine.run("slim", "site", **variables).expect(0)
    assert held(library.read_bytes()) == ["sm_90"]


def test_a_visible_gpu_that_loses_its_code(machine):
    machine.add_gpus(A100)
    library = machine.write("site/a.so", LIBRARY)
    machine.run(*SLIM, "--strict", "site").expect(1, "loses its code", "--local")
    machine.run(*SLIM, "--local", "--strict", "site").expect(0)
    assert library.read_bytes() == LIBRARY
    result = machine.run(*SLIM, "site").expect(0)
    assert "loses its code" in result.stderr and result.said.count("loses its code") == 1
    assert held(library.read_bytes()) == ["sm_90"]


def test_a_visible_gpu_that_loses_nothing(machine):
    machine.add_gpus("NVIDIA A10|8.6")
    library = machine.write("site/a.so", LIBRARY)
    machine.run("slim", "-g", "A100", "--driver", "580", "--strict", "site").expect(0)
    assert held(library.read_bytes()) == ["sm_80"]


@pytest.mark.parametrize("operand", ["venv", "venv/a.so", "venv/package"])
def test_a_link_into_a_shared_cache_is_left(machine, operand):
    cached = machine.write("cache/package/a.so", LIBRARY)
    (machine.work / "venv").mkdir()
    (machine.work / "venv/a.so").symlink_to(cached)
    (machine.work / "venv/package").symlink_to(cached.parent)
    machine.run(*SLIM, operand).expect(0, "not slimmed")
    assert cached.read_bytes() == LIBRARY


def test_a_link_to_a_neighbour_is_followed(machine):
    library = machine.write("lib/libk.so.1", LIBRARY)
    (machine.work / "lib/libk.so").symlink_to("libk.so.1")
    machine.run(*SLIM, "--strict", "lib/libk.so").expect(0)
    assert held(library.read_bytes()) == ["sm_90"]


def test_no_gpu_code_does_not_stop_a_shared_dockerfile(machine):
    machine.write("site/a.py", "pass\n")
    machine.run(*SLIM, "site").expect(0, "warning", "no GPU code")
    machine.run(*SLIM, "--strict", "site").expect(1)


def write_archive(machine, name, start=b""):
    path = machine.write(name, start)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("demo/a.so", LIBRARY)
    return path


def held_in(archive):
    with zipfile.ZipFile(archive) as opened:
        return held(opened.read("demo/a.so"))


def test_a_zipapp_keeps_its_first_line(machine):
    line = b"#!/usr/bin/env python3\n"
    write_archive(machine, "app.pyz", line).chmod(0o755)
    machine.run(*SLIM, "app.pyz", "-o", "slim.pyz").expect(0)
    copy = machine.work / "slim.pyz"
    assert copy.read_bytes().startswith(line + b"PK")
    assert (held_in(copy), copy.stat().st_mode & 0o777) == (["sm_90"], 0o755)


def test_several_wheels_go_to_one_folder(machine):
    for name in ("a.whl", "b.whl", "other/a.whl"):
        write_archive(machine, name)
    machine.run(*SLIM, "-o", "out", "a.whl", "other/a.whl").expect(2, "both be copied")
    machine.run(*SLIM, "-o", ".", "a.whl", "b.whl").expect(2, "would overwrite")
    assert not (machine.work / "out").exists()
    machine.run(*SLIM, "-o", "out", "a.whl", "b.whl").expect(0)
    assert [held_in(machine.work / "out" / name) for name in ("a.whl", "b.whl")] == [["sm_90"]] * 2
    assert held_in(machine.work / "a.whl") == ["sm_80 sm_90"]


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ("-g A100", "sm_80 compute_100 compute_120"),
        ("-g A100 --ptx 9.0,12.0", "sm_80 compute_90 compute_120"),
        ("-g Hopper+ --ptx none", "sm_90 sm_100 sm_120"),
    ],
)
def test_open_fleets_and_ptx_for_both_branches(machine, options, kept):
    code = "sm_80 sm_90 compute_90 sm_100 compute_100 sm_120 compute_120"
    library = machine.write("a.so", program(large_container(code)))
    machine.run("slim", *options.split(), "--driver", "580", "a.so").expect(0)
    assert held(library.read_bytes()) == [kept]
