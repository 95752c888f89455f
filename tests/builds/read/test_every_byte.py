"""Nothing in an archive or under a library's name goes unaccounted for."""

import bz2
import gzip
import json
import lzma
import resource
import struct
import subprocess
import tarfile
import zlib
from pathlib import Path

import pytest
from fatbins import cubin
from images import digest, docker_files, tar, zstd
from machine import GPUARCH
from packages import SITE, diagnostics, pip_install
from scans import BAD, GOOD, check, hide_library, unread, verdicts, zipped

FIRST, SECOND = tar({"good.so": GOOD}), tar({"bad.so": BAD})
BOTH = tar({"good.so": GOOD, "bad.so": BAD}, tarfile.USTAR_FORMAT)
BOUNDARY = BOTH.index(b"bad.so")
ZEROED = BOTH[:BOUNDARY] + bytes(512) + BOTH[BOUNDARY + 512 :]
LTO_IR = bytes.fromhex("ed434e7f") + bytes(range(60))


def with_wrong_checksum(packed):
    return packed[:-8] + bytes([packed[-8] ^ 1]) + packed[-7:]


LOSSES = {
    "zeroed-header.tar": (ZEROED, "follows its end mark"),
    "zeroed-header.tar.xz": (lzma.compress(ZEROED), "follows its end mark"),
    "joined.tar": (FIRST + SECOND, "follows its end mark"),
    "joined.tar.gz": (gzip.compress(FIRST) + gzip.compress(SECOND), "follows its end mark"),
    "long-gap.tar.gz": (gzip.compress(FIRST + bytes(17 << 20), 1), "follows its end mark"),
    "appended.tar.gz": (gzip.compress(FIRST) + SECOND, "follows its end mark"),
    "appended.tar.bz2": (bz2.compress(FIRST) + SECOND, "follows its end mark"),
    "appended.whl": (zipped({"good.so": GOOD}) + SECOND, "follows its end mark"),
    "joined.whl": (zipped({"bad.so": BAD}) + zipped({"good.so": GOOD}), "hides the first"),
    "cut.tar.gz": (gzip.compress(BOTH[:BOUNDARY]), "no end mark"),
    "unpadded.tar": (BOTH[: 512 + len(GOOD)], "no end mark"),
    "checksum.tar.gz": (with_wrong_checksum(gzip.compress(FIRST)), "checksum"),
    "checksum.so.gz": (with_wrong_checksum(gzip.compress(GOOD)), "checksum"),
    "zeros.so": (bytes(4096), "starts with zeros"),
    "zeros.whl": (zipped({"libk.so.1": bytes(4096)}), "starts with zeros"),
    "empty.whl": (zipped({"k.pyd": b""}), "is empty"),
    "page.so": (b"<html>404</html>", "of no known kind"),
}


@pytest.mark.parametrize("name", LOSSES)
def test_what_may_hide_code_is_reported(machine, name):
    contents, cause = LOSSES[name]
    machine.write("folder/app", GOOD)
    machine.write(f"folder/{name}", contents)
    check(machine, f"folder/{name}", "folder/app").expect(2, cause)
    in_folder = check(machine, "--strict", "folder")
    assert in_folder.status != 0 and cause in in_folder.said


WHOLE = {
    "padded.tar": FIRST + bytes(1 << 20),
    "padded.tar.gz": gzip.compress(FIRST) + bytes(1000),
    "two-streams.tar.gz": gzip.compress(FIRST[:700]) + gzip.compress(FIRST[700:]),
    "twice.tar.gz": gzip.compress(gzip.compress(FIRST)),
    "long.tar.bz2": bz2.compress(tar({"good.so": GOOD, "data": bytes(300_000)})),
    "skipped.tar": tar({"good.so": GOOD, "data": b"x" * 300_000}),
}


@pytest.mark.parametrize("name", WHOLE)
def test_padding_and_several_streams_lose_nothing(machine, name):
    machine.write(name, WHOLE[name])
    assert verdicts(check(machine, "--strict", name).expect(0)) == {f"{name}!good.so": "native"}


def test_files_that_have_the_name_of_a_library_on_purpose(machine):
    files = {
        "libk.so.1": GOOD,
        "libk.so": "libk.so.1",
        "libc.so": "/* GNU ld script */\nGROUP ( /lib/libc.so.6 )\n",
        "libcurses.so": "INPUT(libncurses.so.6 -ltinfo)\n",
        "darwin.so": bytes.fromhex("cffaedfe") + bytes(60),
        "libcuda.so.580.65.06": "",
        "ld.so.conf": "/usr/lib\n",
        ".libk.so.1.hmac": "00ff\n",
    }
    for name, contents in files.items():
        machine.write(f"lib/{name}", contents)
    assert unread(check(machine, "--strict", "lib").expect(0)) == []


def test_an_intact_file_of_another_kind_is_not_damaged(machine):
    machine.write("build/app", GOOD)
    machine.write("build/device.ltoir.fatbin", LTO_IR)
    machine.write("build/future.cubin", b"\x01\x02 some later format")
    machine.write("build/template.ptx", "{{ header }}\n")
    result = check(machine, "build").expect(0, "intermediate code")
    assert unread(result) == ["build/future.cubin", "build/template.ptx"]
    check(machine, "--strict", "build").expect(1)


def test_the_cargo_of_a_published_package_is_only_noted(machine):
    cargo = {
        "p/a.fatbin": LTO_IR,
        "p/cut.cubin": cubin(90)[:100],
        "p/zones.tar.gz": LOSSES["joined.tar.gz"][0],
    }
    pip_install(machine, "p", "1.0", {"p/_C.so": GOOD, **cargo})
    result = check(machine, "--strict", "venv").expect(0)
    assert unread(result) == [f"{SITE}/p/cut.cubin", f"{SITE}/p/zones.tar.gz"]
    hide_library(machine, "libarchive.so.13")
    check(machine, "--strict", "venv").expect(0, "without libarchive")
    machine.write(f"{SITE}/p/_C.so", GOOD[:100])
    assert diagnostics(check(machine, "venv").expect(2), "damaged")


def stating(name, size, start):
    """A gzipped tar archive that ends soon after a header, so that to unpack on would be damage."""
    member = tarfile.TarInfo(name)
    member.size = size
    packer = zlib.compressobj(1, wbits=31)
    body = member.tobuf(tarfile.GNU_FORMAT) + start + bytes(1 << 20)
    return packer.compress(body) + packer.flush()


@pytest.mark.parametrize(
    ("name", "gibibytes", "limit"), [("libk.so", 17, "16 GiB"), ("data", 600, "512 GiB")]
)
def test_a_stated_size_is_refused_before_unpacking(machine, name, gibibytes, limit):
    machine.write("a.tar.gz", stating(name, gibibytes << 30, GOOD if "." in name else b""))
    assert "damaged" not in check(machine, "a.tar.gz").expect(2, limit, "which is the limit").codes


def test_lack_of_memory_is_no_damage(machine):
    packed = bytearray(lzma.compress(FIRST, filters=[{"id": lzma.FILTER_LZMA2, "dict_size": 4096}]))
    packed[16] = 38  # the size of the dictionary in the block's header: 2 GiB
    packed[20:24] = struct.pack("<I", zlib.crc32(packed[12:20]))
    path = machine.write("a.tar.xz", bytes(packed))
    if b"__asan_init" in Path(GPUARCH).read_bytes():
        environment = {
            **machine.env,
            "ASAN_OPTIONS": "allocator_may_return_null=1:max_allocation_size_mb=1024",
        }
        cap = None
    else:
        environment = machine.env

        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    command = [GPUARCH, "check", "--gpu", "H100", path]
    result = subprocess.run(
        command, env=environment, preexec_fn=cap, capture_output=True, text=True
    )
    assert result.returncode == 3
    assert "more memory" in result.stdout


@pytest.mark.parametrize(
    "label",
    [
        '"a": "\x80\x7f\u2028\uffff"',
        f'"{"k" * 1100}": 1',
        '"a"\n\t: "\\u0000\\ud83d"',
        '"<<": 1, "a": 1, "a": 2',
        f'"a": {"[" * 100}{"]" * 100}',
    ],
    ids=["controls", "long-key", "escapes", "repeats", "deep"],
)
def test_any_valid_json_is_read(machine, label):
    files = docker_files(FIRST, tag="d\u00e9mo\U0001f600")
    (name,) = (name for name in files if name.endswith(".json") and name != "manifest.json")
    files[name] = files[name].replace(b"{", b"{" + label.encode() + b", ", 1)
    assert json.loads(files[name])["rootfs"]["diff_ids"] == [f"sha256:{digest(FIRST)}"]
    machine.write("image.tar", tar(files))
    assert verdicts(check(machine, "image.tar").expect(0)) == {"image.tar!good.so": "native"}


def test_broken_json_is_reported_with_its_place(machine):
    machine.write(
        "image.tar",
        tar({**docker_files(FIRST), "manifest.json": b'[{"Config": "a",\n"Layers" []}]'}),
    )
    check(machine, "image.tar").expect(2, "manifest.json:2:10: not valid JSON: expected ':'")


def system_libarchive():
    listed = subprocess.getoutput("/sbin/ldconfig -p | grep libarchive.so.13").split()[-1]
    return Path(listed).read_bytes()


def test_a_libarchive_from_before_zstd_reads_the_rest(machine):
    old = system_libarchive().replace(b"read_support_filter_zstd", b"read_support_filter_lzip")
    machine.write("../driver/libarchive.so.13", old)
    machine.write("a.tar.xz", lzma.compress(FIRST))
    machine.write("a.tar.zst", zstd(FIRST))
    check(machine, "a.tar.xz").expect(0)
    check(machine, "a.tar.zst").expect(2, "does not know its compression")


def test_libarchive_of_the_active_conda_environment(machine):
    machine.write("a.tar", FIRST)
    hide_library(machine, "libarchive.so.13")
    check(machine, "a.tar").expect(3, "install libarchive")
    machine.write("conda/lib/libarchive.so.19", system_libarchive())
    machine.env["CONDA_PREFIX"] = str(machine.work / "conda")
    check(machine, "a.tar").expect(0)
