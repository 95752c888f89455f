"""`check` on tar archives and packages, and on what it cannot open."""

import bz2
import gzip
import io
import lzma
import os
import tarfile
import zipfile

import pytest
from fatbins import archive
from images import HardLink, Link, docker_archive, tar, zstd
from machine import GPUARCH, REPOSITORY, program
from scans import BAD, GOOD, check, hide_library, unread, verdicts, zipped

FILES = {"usr/lib/k.so": BAD, "usr/lib/same.so": HardLink("usr/lib/k.so"), "l": Link("/bin/sh")}
SIF = b"#!/usr/bin/env run-singularity\n\0SIF_MAGIC\0" + bytes(99)


def conda(files):
    members = {"metadata.json": "{}", "pkg-k.tar.zst": zstd(tar(files))}
    return zipped({**members, "info-k.tar.zst": zstd(tar({}))}, zipfile.ZIP_STORED)


def expect_the_library(machine, name):
    """In a folder, named, and on standard input."""
    for operand in ("site", f"site/{name}"):
        assert verdicts(check(machine, operand).expect(1)) == {f"site/{name}!usr/lib/k.so": "fails"}
    piped = check(machine, "-", stdin=(machine.work / "site" / name).read_bytes())
    assert list(verdicts(piped.expect(1)).values()) == ["fails"]


PACKAGES = {
    "a.tar": lambda: tar(FILES),
    "gnu.tar": lambda: tar(FILES, tarfile.GNU_FORMAT),
    "a.tar.gz": lambda: gzip.compress(tar(FILES)),
    "a.tgz": lambda: gzip.compress(tar(FILES)),
    "a.tar.xz": lambda: lzma.compress(tar(FILES)),
    "a.tar.bz2": lambda: bz2.compress(tar(FILES)),
    "a.tar.zst": lambda: zstd(tar(FILES)),
    "a.conda": lambda: conda(FILES),
    "bzip2.zip": lambda: zipped({"usr/lib/k.so": BAD}, zipfile.ZIP_BZIP2),
    "lzma.zip": lambda: zipped({"usr/lib/k.so": BAD}, zipfile.ZIP_LZMA),
}


@pytest.mark.parametrize("name", PACKAGES)
def test_packages(machine, name):
    contents = PACKAGES[name]()
    machine.write(f"site/{name}", contents)
    expect_the_library(machine, name)
    machine.write("app", GOOD)
    machine.write(name, contents[: min(len(contents) * 2 // 3, 700)])
    check(machine, name, "app").expect(2, "damaged")


@pytest.mark.parametrize("codec", ["gzip", "xz", "zstd", "none"])
def test_a_real_debian_package(machine, codec):
    control = "Package: k\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: k\n"
    machine.write("tree/DEBIAN/control", control)
    machine.write("tree/usr/lib/k.so", BAD)
    machine.write("site/k.deb", "")
    build = [program("dpkg-deb"), f"-Z{codec}", "--build", "tree", "site/k.deb"]
    machine.call(*build, PATH=os.environ["PATH"]).expect(0)
    expect_the_library(machine, "k.deb")


SPEC = """Name: k
Version: 1
Release: 1
Summary: k
License: none
AutoReqProv: no
%define __os_install_post %{nil}
%define _build_id_links none
%description
%install
install -D %{_topdir}/k.so %{buildroot}/usr/lib/k.so
%files
/usr/lib/k.so
"""


def test_a_real_rpm_package(machine):
    machine.write("k.spec", SPEC)
    machine.write("k.so", BAD)
    places = [f"_topdir {machine.work}", f"_rpmdir {machine.work}/site", "_rpmfilename k.rpm"]
    build = [program("rpmbuild"), "-bb", *(f"--define={place}" for place in places), "k.spec"]
    machine.call(*build, PATH=os.environ["PATH"]).expect(0)
    expect_the_library(machine, "k.rpm")


def test_one_compressed_file(machine):
    machine.write("site/libk.so.1.gz", gzip.compress(BAD))
    machine.write("site/manual.1.gz", b"\x1f\x8b\x08 broken")
    machine.write("site/model.pth.tar", b"no tar archive")
    assert verdicts(check(machine, "site").expect(1)) == {"site/libk.so.1.gz": "fails"}


def nested(depth):
    contents = GOOD
    for _ in range(depth):
        contents = tar({"a.tar": contents})
    return contents


def test_depth(machine):
    machine.write("five.tar", nested(5))
    assert verdicts(check(machine, "five.tar").expect(0)) == {"five.tar" + "!a.tar" * 5: "native"}
    machine.write("site/app", GOOD)
    machine.write("site/six.tar", nested(6))
    deepest = ["site/six.tar" + "!a.tar" * 5]
    assert unread(check(machine, "site/six.tar").expect(2, "inside 5 others")) == deepest
    assert unread(check(machine, "site").expect(0)) == deepest


LFS_POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9000\n"
CLOSED = {
    "a.sif": (SIF, "apptainer exec --no-privs --containall"),
    "a.sqsh": (b"hsqs" + bytes(99), "unsquashfs"),
    "a.7z": (b"7z\xbc\xaf\x27\x1c" + bytes(99), "7-Zip"),
    "a.tar.lz4": (b"\x04\x22\x4d\x18" + bytes(99), "LZ4"),
    "thin.a": (b"!<thin>\n", "thin archive"),
    "libk.so.1": (LFS_POINTER, "git lfs pull"),
    "a.conda": (LFS_POINTER, "git lfs pull"),
}


def test_a_pointer_to_data_is_passed_over(machine):
    machine.write("site/model.safetensors", LFS_POINTER)
    machine.write("site/app", GOOD)
    assert unread(check(machine, "site").expect(0)) == []


@pytest.mark.parametrize("name", CLOSED)
def test_what_cannot_be_opened_is_listed(machine, name):
    contents, advice = CLOSED[name]
    machine.write(f"site/{name}", contents)
    machine.write("site/app", GOOD)
    named = check(machine, "site/app", f"site/{name}").expect(2, advice)
    in_folder = check(machine, "site").expect(0, advice)
    for result in (named, in_folder):
        assert unread(result) == [f"site/{name}"]
        assert "no-gpu-code" not in result.codes
    assert check(machine, "site", "--strict").status != 0
    check(machine, "site", f"site/{name}").expect(2)


def test_without_libarchive(machine):
    machine.write("site/a.tar.gz", gzip.compress(tar(FILES)))
    machine.write("site/a.conda", conda(FILES))
    machine.write("site/a.whl", zipped({"k.so": GOOD, "data.tar": tar({"a": b"text"})}))
    hide_library(machine, "libarchive.so.13")
    for name in ("site/a.tar.gz", "site/a.conda"):
        assert unread(check(machine, name).expect(3, "install libarchive13")) == [name]
    for name in ("site", "site/a.whl"):
        assert verdicts(check(machine, name).expect(0)) == {"site/a.whl!k.so": "native"}


def check_under_a_memory_cap(machine, name):
    return machine.shell(f"ulimit -v 786432; exec '{GPUARCH}' check --gpu H100 {name}")


def header(name, size=0):
    entry = tarfile.TarInfo(name)
    entry.size = size
    return entry.tobuf(tarfile.GNU_FORMAT)


def test_a_huge_member_is_refused_before_it_is_unpacked(machine):
    with machine.write("huge.tar", header("k.so", 17 << 30) + GOOD).open("ab") as file:
        file.truncate((17 << 30) + 2048)
    machine.env["TMPDIR"] = "/nonexistent"
    check_under_a_memory_cap(machine, "huge.tar").expect(2, "more than 16 GiB")


def layer_of_many(name, thousands):
    return tar({"layer.tar.zst": zstd(header(name) * 1000) * thousands})


@pytest.mark.parametrize(
    ("name", "thousands", "limit"),
    [("a", 2001, "2,000,000 members"), ("a" * 4000, 110, "384 MiB"), ("a" * 5000, 1, "4,096")],
    ids=["members", "names", "one name"],
)
def test_limits_hold_under_a_memory_cap(machine, name, thousands, limit):
    machine.write("many.tar", layer_of_many(name, thousands))
    check_under_a_memory_cap(machine, "many.tar").expect(2, limit)


def test_members_without_gpu_code_take_no_memory(machine):
    """Their names alone are 120 MB."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as package:
        package.writestr("k.so", GOOD)
        for number in range(4000):
            package.writestr(f"{number:030000}", "x")
    machine.write("many.whl", packed.getvalue())
    machine.shell(f"ulimit -v 65536; exec '{GPUARCH}' check --gpu H100 many.whl").expect(0)
    (machine.work / "many.whl").unlink()


def test_libarchive_is_declared_as_its_headers_say(machine):
    source = REPOSITORY / "tests/abi/libarchive.c"
    flags = ["-std=c11", "-D_GNU_SOURCE", "-fsyntax-only", "-Werror", f"-I{REPOSITORY}/src"]
    machine.call(program("cc"), *flags, source, PATH=os.environ["PATH"]).expect(0)


def test_no_program_is_started_and_no_file_is_made(machine):
    """Left to itself, libarchive runs outside programs for some codecs."""
    machine.write("a.tar.lrz", b"LRZI\0\6" + bytes(99))
    machine.write("a.tar.gz", gzip.compress(b"LRZI\0\6" + bytes(99)))
    machine.write("a.tar.xz", lzma.compress(tar({"../escapes.so": GOOD})))
    trace = [program("strace"), "-f", "-o", "../calls", "-e", "trace=process,file"]
    command = [GPUARCH, "check", "--gpu", "H100", "--cuda", "13.0", *os.listdir(machine.work)]
    machine.call(*trace, *command).expect(2, "escapes.so", "a.tar.lrz: damaged")
    calls = (machine.root / "calls").read_text()
    assert calls.count("execve(") == 1
    assert "escapes.so" not in calls


def test_a_broken_tar_in_a_folder_is_unread_unless_it_is_an_image(machine):
    machine.write("site/app", GOOD)
    machine.write("site/test/broken.tar", tar(FILES)[:600])
    assert unread(check(machine, "site").expect(0, "cut short")) == ["site/test/broken.tar"]
    check(machine, "site", "site/test/broken.tar").expect(2)
    machine.write("site/image.tar", docker_archive(FILES)[:1500])
    check(machine, "site").expect(2, "site/image.tar")


LONG_NAME = "attention_backward_kernels.cu.o"


def test_a_failing_object_is_named_in_full(machine):
    machine.write("short.o", GOOD)
    machine.write(LONG_NAME, BAD)
    machine.call(program("ar"), "rcS", "gnu.a", "short.o", LONG_NAME).expect(0)
    stored = LONG_NAME.encode() + b"\0" + BAD
    bsd_header = f"{f'#1/{len(LONG_NAME) + 1}':48}{len(stored):<10}`\n".encode()
    machine.write("bsd.a", archive(GOOD) + bsd_header + stored)
    for name in ("gnu.a", "bsd.a"):
        check(machine, name).expect(1, LONG_NAME)


NOT_WHAT_THEY_CLAIM = {
    "empty.tar": b"",
    "page.tar.gz": b"<html>Not Found</html>",
    "text.tar.gz": gzip.compress(b"text"),
    "page.conda": b"<html>Forbidden</html>",
    "redirected.tar": tar(FILES).decode("latin-1").encode("utf-16"),
}


@pytest.mark.parametrize("name", NOT_WHAT_THEY_CLAIM)
def test_a_named_archive_must_be_one(machine, name):
    machine.write(name, NOT_WHAT_THEY_CLAIM[name])
    machine.write("app", GOOD)
    check(machine, "app", name).expect(2, "does not start as the archive")


def test_an_archive_without_members_is_sound(machine):
    machine.write("none.tar.gz", gzip.compress(tar({})))
    machine.write("app", GOOD)
    check(machine, "app", "none.tar.gz").expect(0, "holds no GPU code")


@pytest.mark.parametrize("members", [{"pkg-k.tar.zst": gzip.compress(b"text")}, {"other": b"text"}])
def test_a_package_without_its_files_is_damaged(machine, members):
    machine.write("site/a.conda", zipped(members))
    machine.write("site/app", GOOD)
    check(machine, "site").expect(2, "its files")


def test_a_zip_directory_with_more_entries_than_it_counts(machine):
    packed = zipped({"good.so": GOOD, "bad.so": BAD})
    counts = len(packed) - 14
    machine.write("a.whl", packed[:counts] + b"\1\0\1\0" + packed[counts + 4 :])
    assert len(verdicts(check(machine, "a.whl").expect(1))) == 2
