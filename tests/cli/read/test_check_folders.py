"""Links in folders and unpacked roots, and ZIP archives that do not start as one."""

import io
import zipapp
import zipfile

import pytest
from fatbins import archive, container, elf
from scans import BAD, GOOD, check, hide_library, unread, verdicts, zipped
from windows_files import coff_object, dll


@pytest.mark.parametrize("operands", [("site", "other"), ("other", "site")])
def test_a_named_folder_is_checked_though_a_link_leads_to_it(machine, operands):
    machine.write("site/a.so", GOOD)
    machine.write("other/b.so", BAD)
    (machine.work / "site/link").symlink_to("../other")
    result = check(machine, *operands).expect(1)
    assert verdicts(result) == {"site/a.so": "native", "other/b.so": "fails"}
    assert "link-not-followed" not in result.codes


def test_a_link_to_a_folder_that_is_not_checked_is_a_warning(machine):
    machine.write("site/a.so", GOOD)
    machine.write("other/b.so", BAD)
    (machine.work / "site/link").symlink_to("../other")
    assert "link-not-followed" in check(machine, "site").expect(0).codes
    check(machine, "--strict", "site").expect(1)


@pytest.mark.parametrize("target", ["../gone.so", "missing.so", "/not/mounted/k.so", "k.so"])
def test_a_link_that_leads_nowhere_is_a_warning(machine, target):
    machine.write("site/a.so", GOOD)
    (machine.work / "site/b.py").symlink_to("gone.py")
    assert "dangling-link" not in check(machine, "site").expect(0).codes
    (machine.work / "site/k.so").symlink_to(target)
    assert "dangling-link" in check(machine, "site").expect(0, "site/k.so", target).codes


def test_paths_that_overlap_give_each_file_once(machine):
    machine.write("site/sub/a.so", GOOD)
    result = check(machine, "site", "site/sub", "site/sub/a.so", "site").expect(0)
    assert [file["path"] for file in result.json["files"]] == ["site/sub/a.so"]
    assert "no-gpu-code" not in result.codes


def make_root(machine, folder, marker):
    host = machine.write("host.so", BAD)
    machine.write(f"{folder}/opt/k.so", GOOD)
    machine.write(f"{folder}/{marker}".replace("HOST", str(host)), "")
    (machine.work / folder / "opt/absolute.so").symlink_to(host)
    (machine.work / folder / "opt/inner.so").symlink_to("/opt/k.so")


@pytest.mark.parametrize("marker", ["usr/file", "etc/os-release", "HOST"])
def test_an_absolute_link_stays_inside_a_root(machine, marker):
    make_root(machine, "root", marker)
    assert verdicts(check(machine, "root").expect(0)) == {"root/opt/k.so": "native"}


def test_a_root_is_known_from_above_and_below(machine):
    make_root(machine, "all/root", "etc/os-release")
    (machine.work / "all/root/opt/climbs.so").symlink_to("../../../host.so")
    for name in ("all", "all/root/", "all/root/opt", "all/root/opt/inner.so"):
        assert verdicts(check(machine, name).expect(0)) == {"all/root/opt/k.so": "native"}
    check(machine, "all/root/opt/absolute.so").expect(2, "nothing in the root all/root")


def test_an_absolute_link_in_a_plain_folder_is_followed(machine):
    make_root(machine, "view", "notes.txt")
    assert verdicts(check(machine, "view").expect(1))["view/opt/absolute.so"] == "fails"


def test_a_zipapp_in_a_folder(machine):
    machine.write("source/__main__.py", "")
    machine.write("source/k.so", BAD)
    zipapp.create_archive(machine.work / "source", machine.write("site/tool", ""), "/bin/python3")
    assert verdicts(check(machine, "site").expect(1)) == {"site/tool!k.so": "fails"}


@pytest.mark.parametrize("limit", [zipfile.ZIP64_LIMIT, 10], ids=["zip", "zip64"])
@pytest.mark.parametrize(
    "stub", [b"#!/bin/sh\n" + b"# long\n" * 999, elf({".text": b"code"})], ids=["script", "program"]
)
def test_a_zip_appended_to_a_stub(machine, monkeypatch, stub, limit):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", limit)
    machine.write("tool", stub + zipped({"k.so": BAD}))
    assert verdicts(check(machine, "tool").expect(1)) == {"tool!k.so": "fails"}


class Pipe(io.BytesIO):
    def seek(self, *_):
        raise OSError


def test_a_zip_that_was_written_to_a_pipe_and_is_read_from_one(machine):
    pipe = Pipe()
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("k.so", BAD)
    assert verdicts(check(machine, "-", stdin=pipe.getvalue())) == {"<stdin>!k.so": "fails"}


def test_an_encrypted_member_is_unread(machine):
    package = bytearray(zipped({"k.so": BAD}))
    package[package.rindex(b"PK\1\2") + 8] |= 1
    machine.write("site/a.zip", bytes(package))
    machine.write("site/app", GOOD)
    assert unread(check(machine, "site/a.zip").expect(2, "encrypted")) == ["site/a.zip!k.so"]
    assert unread(check(machine, "site").expect(0)) == ["site/a.zip!k.so"]


def test_a_wheel_without_zlib(machine):
    machine.write("a.whl", zipped({"k.so": GOOD}))
    hide_library(machine, "libz.so.1")
    assert unread(check(machine, "a.whl").expect(3, "install zlib1g")) == ["a.whl"]


def test_source_files_are_opened_only_when_named(machine):
    machine.write("site/a.py", BAD)
    machine.write("site/weights.txt", GOOD)
    result = check(machine, "site").expect(0)
    assert (verdicts(result), result.json["files_read"]) == ({"site/weights.txt": "native"}, 2)
    check(machine, "site/a.py").expect(1)


def windows_library(targets, imports=()):
    return dll({".nv_fatb": container(targets)}, imports)


def test_a_windows_wheel_and_library(machine):
    objects = [coff_object({".nv_fatbin": container(each)}) for each in ("sm_90", "sm_80")]
    members = {
        "p/_C.pyd": windows_library("sm_90", ["cudart64_99.dll"]),
        "p/k.lib": archive(*objects),
    }
    machine.write("p.whl", zipped(members))
    result = check(machine, "p.whl").expect(1)
    assert verdicts(result) == {"p.whl!p/_C.pyd": "native", "p.whl!p/k.lib": "partial"}
    assert "library-not-found" not in result.codes


def test_the_imports_of_a_dll_are_followed(machine):
    needs = ["KERNELS.dll", "far.dll", "cudart64_99.dll", "nvcuda.dll", "WS2_32.dll"]
    machine.write("app/a.dll", windows_library("sm_90", needs))
    machine.write("app/kernels.DLL", windows_library("sm_80"))
    folder = machine.write("elsewhere/far.dll", windows_library("compute_80")).parent
    result = check(machine, "app/a.dll", PATH=f"{folder}:{machine.env['PATH']}")
    assert list(verdicts(result.expect(1, "cudart64_99.dll")).values()) == [
        "native",
        "fails",
        "jit",
    ]
    assert "nvcuda" not in result.said and "WS2_32" not in result.said
    result.expect(1, "its folder on PATH")
