"""Archives in a folder or an image whose names say little of them."""

import gzip
import lzma
import subprocess

import pytest
from images import HardLink, docker_archive, tar
from machine import program
from scans import BAD, GOOD, check, hide_library, unread, verdicts, zipped

ZIP = zipped({"k.so": BAD})
TAR = tar({"k.so": BAD})
OPENED = {
    "model.pt2": zipped({"data.pkl": b"", "k.so": BAD}),
    "A.ZIP": ZIP,
    "plugin.unheard-of": ZIP,
    "bundle": ZIP,
    "A.TAR.GZ": gzip.compress(TAR),
    "a.tar.lzma": lzma.compress(TAR, lzma.FORMAT_ALONE),
    "a.zip.gz": gzip.compress(ZIP),
    "app.gz": gzip.compress(BAD),
    "image-1.2.gz": gzip.compress(docker_archive({"k.so": BAD})),
}
PASSED_OVER = {
    "model.pt": ZIP,
    "pytorch_model.bin": zipped({"archive/data.pkl": b"", "k.so": BAD}),
    "rows.jsonl.gz": gzip.compress(BAD),
    "changelog.gz": gzip.compress(b"text"),
}


def in_a_folder_and_an_image(machine, name, contents):
    machine.write("site/good", GOOD)
    machine.write(f"site/{name}", contents)
    machine.write("image.tar", docker_archive({"good": GOOD, name: contents}))
    return [check(machine, "site"), check(machine, "image.tar")]


@pytest.mark.parametrize("name", OPENED)
def test_what_may_hold_code_is_opened(machine, name):
    for result in in_a_folder_and_an_image(machine, name, OPENED[name]):
        assert sorted(verdicts(result.expect(1)).values()) == ["fails", "native"]


@pytest.mark.parametrize("name", PASSED_OVER)
def test_data_is_passed_over(machine, name):
    for result in in_a_folder_and_an_image(machine, name, PASSED_OVER[name]):
        assert not result.expect(0).json["diagnostics"]


@pytest.mark.parametrize(
    ("name", "contents"), [("a.whl.part", ZIP[:-30]), ("a.tar.br", b"Brotli has no magic")]
)
def test_what_does_not_open_is_unread(machine, name, contents):
    for result in in_a_folder_and_an_image(machine, name, contents):
        (path,) = unread(result.expect(0))
        assert path.endswith(name)


def test_change_logs_need_no_libarchive(machine):
    machine.write("site/good", GOOD)
    machine.write("site/changelog.gz", gzip.compress(b"text"))
    hide_library(machine, "libarchive.so.13")
    check(machine, "--strict", "site").expect(0)


def test_a_wheel_that_is_a_hard_link_to_another_name(machine):
    machine.write("image.tar", docker_archive({"a/blob": ZIP, "a.whl": HardLink("a/blob")}))
    assert verdicts(check(machine, "image.tar").expect(1)) == {"image.tar!a.whl!k.so": "fails"}


def test_a_long_zstd_window_is_a_limit_and_no_damage(machine):
    pack = [program("zstd"), "--long=28"]
    packed = subprocess.run(pack, input=TAR, capture_output=True, check=True).stdout
    machine.write("a.tar.zst", packed)
    assert unread(check(machine, "a.tar.zst").expect(2, "zstd window")) == ["a.tar.zst"]
