"""Images in other archives, layers of zeros, test data and installers."""

import pytest
from images import digest, docker_archive, docker_files, oci_files, tar, write_files
from scans import BAD, GOOD, check, unread, verdicts, zipped

LOWER = tar({"gone.so": BAD, "kept.so": BAD})
UPPER = tar({".wh.gone.so": b""})
CUT = GOOD[:100]


def below(folder, files):
    return {f"{folder}/{name}": contents for name, contents in files.items()}


@pytest.mark.parametrize("pack", [tar, zipped])
@pytest.mark.parametrize("files", [oci_files(LOWER, UPPER), docker_files(LOWER, UPPER)])
def test_an_image_that_was_packed_again(machine, pack, files):
    machine.write("artifact", pack(files))
    assert verdicts(check(machine, "artifact").expect(1)) == {"artifact!kept.so": "fails"}


@pytest.mark.parametrize("pack", [tar, zipped])
def test_layouts_among_other_files(machine, pack):
    deep = below("a/b/c/deep", oci_files(LOWER, UPPER))
    near = below("near", oci_files(tar({"k.so": GOOD})))
    machine.write("bundle", pack({"app": GOOD, **deep, **near}))
    assert verdicts(check(machine, "bundle").expect(1)) == {
        "bundle!app": "native",
        "bundle!a/b/c/deep!kept.so": "fails",
        "bundle!near!k.so": "native",
    }


def test_a_layout_among_other_files_that_lacks_a_layer(machine):
    files = oci_files(LOWER, UPPER, pack=bytes)
    del files[f"blobs/sha256/{digest(UPPER)}"]
    machine.write("bundle.zip", zipped({"app": GOOD, **below("image", files)}))
    check(machine, "bundle.zip").expect(2, "layer 2 of 2")


def test_too_many_layouts(machine):
    machine.write("many.tar", tar({f"{n}/oci-layout": b"{}" for n in range(1025)}))
    check(machine, "many.tar").expect(2, "more than 1,024 images")


@pytest.mark.parametrize(("size", "status"), [(1024, 0), (10240, 0), (6001, 2), (20480, 2)])
def test_a_layer_of_zeros_passes_only_as_an_empty_one(machine, size, status):
    machine.write("image.tar", tar(oci_files(tar({"app": GOOD}), bytes(size), pack=bytes)))
    check(machine, "image.tar").expect(status)


@pytest.mark.parametrize("form", [oci_files, docker_files])
def test_an_archive_whose_end_is_zeros(machine, form):
    files = form(tar({"app": GOOD}), LOWER)
    first = next(iter(files))
    start = tar({first: files[first]})
    machine.write("image.tar", start.ljust(len(tar(files)), b"\0"))
    check(machine, "image.tar").expect(2, "layers of an image, but no manifest")


BROKEN_TEST_DATA = {"app": GOOD, "go/testdata/cut.so": CUT, "go/testdata/cut.a": b"!<arch>\nxx"}


def test_broken_test_data_is_unread(machine):
    machine.write("image.tar", docker_archive(BROKEN_TEST_DATA))
    machine.write("go.tar", tar(BROKEN_TEST_DATA))
    write_files(machine, "rootfs", BROKEN_TEST_DATA)
    for name in ("image.tar", "go.tar", "rootfs"):
        assert len(unread(check(machine, name).expect(0))) == 2
        check(machine, "--strict", name).expect(1)


def test_test_data_that_is_named_must_be_whole(machine):
    write_files(machine, "rootfs", BROKEN_TEST_DATA)
    check(machine, "rootfs", "rootfs/go/testdata/cut.so").expect(2)
    machine.write("testdata/image.tar", docker_archive({"app": GOOD, "cut.so": CUT}))
    check(machine, "testdata/image.tar").expect(2)


@pytest.mark.parametrize(
    ("start", "what"),
    [
        (b"#!/bin/sh\n# This script was generated using Makeself 2.4.0\n", "Makeself installer"),
        (b"#!/bin/sh\n#\n# Created by constructor 3.11.3\n", "conda installer"),
        (b"QFI\xfb\0\0\0\3", "QCOW disk image"),
    ],
)
def test_an_installer_or_a_disk_is_unread(machine, start, what):
    machine.write("folder/app", GOOD)
    machine.write("folder/closed", start + tar({"k.so": BAD}))
    check(machine, "folder/app", "folder/closed").expect(2, what)
    assert unread(check(machine, "folder").expect(0)) == ["folder/closed"]


def test_an_image_that_is_given_by_its_name(machine):
    check(machine, "my-image:1.2").expect(2, "docker save IMAGE")
