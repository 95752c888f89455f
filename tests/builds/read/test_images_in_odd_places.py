"""Images in other archives, layers of zeros, test data, installers and their caches."""

import pytest
from images import (
    HardLink,
    Layout,
    Link,
    digest,
    docker_archive,
    docker_files,
    oci_files,
    tar,
    write_files,
)
from machine import program
from packages import diagnostics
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


def as_an_image_a_root_and_a_folder(machine, files):
    machine.write("image.tar", docker_archive(files))
    for folder in ("rootfs", "plain"):
        (machine.work / folder).mkdir()
        machine.call(program("tar"), "-x", "-C", folder, stdin=tar(files)).expect(0)
    return [check(machine, name) for name in ("image.tar", "rootfs", "plain")]


@pytest.mark.parametrize(
    ("name", "contents"),
    [
        ("root/.cache/uv/archive-v0/old/k.so", BAD),
        ("root/.cache/pip/http-v2/a/b.body", zipped({"k.so": BAD})),
        ("opt/conda/pkgs/k-1-0/lib/k.so", BAD),
    ],
    ids=["uv", "pip", "conda"],
)
def test_a_replaced_build_in_an_installers_cache_does_not_count(machine, name, contents):
    for result in as_an_image_a_root_and_a_folder(machine, {"venv/k.so": GOOD, name: contents}):
        assert "installer-cache" in result.expect(0).codes
    check(machine, f"plain/{name.rpartition('/')[0]}").expect(1, "is not served")


@pytest.mark.parametrize("link", [HardLink("conda/pkgs/k.so"), Link("../../../conda/pkgs/k.so")])
def test_what_is_linked_from_a_cache_counts(machine, link):
    files = {"app": GOOD, "conda/pkgs/k.so": BAD, "envs/a/lib/k.so": link}
    for result in as_an_image_a_root_and_a_folder(machine, files):
        assert sorted(verdicts(result.expect(1)).values()) == ["fails", "native"]


@pytest.mark.parametrize("others", [{}, {"notes.txt": "text"}])
def test_a_folder_with_usr_keeps_its_dev(machine, others):
    write_files(machine, "home", {"usr/bin/app": GOOD, "dev/project/k.so": BAD, **others})
    assert ("unpacked-root" in check(machine, "home").expect(1).codes) == (not others)


def test_an_image_without_gpu_code_is_mentioned(machine):
    layout = Layout()
    images = [layout.add_image(tar(files)) for files in ({"app": GOOD}, {"notes": b"text"})]
    images[1]["annotations"] = {"org.opencontainers.image.ref.name": "empty"}
    machine.write("two.tar", tar(layout.files(*images)))
    machine.write("foreign.tar", tar(oci_files(tar({"notes": b"text"}), processor="s390x")))
    machine.write("rootfs/notes", "text")
    result = check(machine, "two.tar", "foreign.tar", "rootfs").expect(0)
    places = {entry["place"] for entry in diagnostics(result, "no-gpu-code")}
    assert places == {"two.tar!empty", "foreign.tar", "rootfs"}
