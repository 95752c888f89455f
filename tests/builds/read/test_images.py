"""`check` on Docker archives and OCI layouts."""

import gzip
import json
import os
import pty
import struct
import subprocess
import tarfile
import time

import pytest
from fatbins import elf, ptx
from images import (
    FOLDER,
    THIS_PROCESSOR,
    HardLink,
    Layout,
    Link,
    digest,
    docker_archive,
    docker_files,
    oci_files,
    tar,
    write_files,
    zstd,
)
from machine import GPUARCH
from scans import BAD, GOOD, JIT, check, hide_library, unread, verdicts, zipped

OTHER_PROCESSOR = {"amd64": "arm64", "arm64": "amd64"}[THIS_PROCESSOR]
PAST_PROGRESS_DELAY = 0.4
LOWER = tar({"usr/": FOLDER, "usr/a.so": BAD, "usr/b.so": BAD, "usr/c.so": JIT})
UPPER = tar({"./usr/a.so": GOOD, "./usr/.wh.b.so": b""})
LEFT = {"usr/a.so": "native", "usr/c.so": "jit"}


def inside(result, image):
    return {path.removeprefix(f"{image}!"): verdict for path, verdict in verdicts(result).items()}


FORMS = {
    "docker": lambda: docker_files(LOWER, UPPER),
    "docker-gzip": lambda: docker_files(LOWER, UPPER, pack=gzip.compress),
    "oci-plain": lambda: oci_files(LOWER, UPPER, pack=bytes),
    "oci-gzip": lambda: oci_files(LOWER, UPPER),
    "oci-zstd": lambda: oci_files(LOWER, UPPER, pack=zstd),
    "empty-layers": lambda: oci_files(tar({}), LOWER, b"", UPPER),
}


@pytest.mark.parametrize("form", FORMS)
def test_as_a_folder_a_file_and_a_pipe(machine, form):
    files = FORMS[form]()
    write_files(machine, "images/layout", files)
    machine.write("image", tar(files))
    machine.write("image.tar.gz", gzip.compress(tar(files)))
    machine.write("in-folder.tar", tar({f"top/{name}": data for name, data in files.items()}))
    for name in ("images/layout", "image", "image.tar.gz", "in-folder.tar"):
        assert inside(check(machine, name).expect(0), name) == LEFT
    assert inside(check(machine, "images").expect(0), "images/layout") == LEFT
    assert inside(check(machine, "-", stdin=tar(files)).expect(0), "<stdin>") == LEFT


MERGES = {
    "folder whiteout": ([{"d/e/a": BAD, "k": GOOD}, {".wh.d": b""}], ["k"]),
    "opaque": ([{"d/a": BAD, "d/e/b": BAD}, {"d/e/k": GOOD, "d/.wh..wh..opq": b""}], ["d/e/k"]),
    "opaque top": ([{"a": BAD}, {".wh..wh..opq": b"", "k": GOOD}], ["k"]),
    "whiteout beside its file": ([{"k": BAD}, {"k": GOOD, ".wh.k": b""}], ["k"]),
    "file over folder": ([{"k/a": BAD}, {"k": GOOD}], ["k"]),
    "folder over file": ([{"d": BAD}, {"d": FOLDER, "d/k": GOOD}], ["d/k"]),
    "folder over folder": ([{"d/k": GOOD}, {"d": FOLDER}], ["d/k"]),
    "text over code": ([{"a": BAD, "k": GOOD}, {"a": b""}], ["k"]),
    "hard link outlives": ([{"a": GOOD}, {"k": HardLink("./a")}, {".wh.a": b""}], ["k"]),
    "hard link counts once": ([{"k": GOOD, "z": HardLink("k")}], ["k"]),
    "through a link": ([{"u/k": BAD, "lib": Link("/u")}, {"lib/k": GOOD}], ["u/k"]),
    "folder over link": (
        [{"u/k": GOOD, "d": Link("u")}, {"d": FOLDER, "d/.wh..wh..opq": b""}],
        ["u/k"],
    ),
    "damage that is removed": ([{"a.so": GOOD[:-40], "k": GOOD}, {".wh.a.so": b""}], ["k"]),
    "names that climb": ([{"../../k": GOOD, "/abs": GOOD}], ["abs", "k"]),
    "names beyond ASCII": ([{"é/한": BAD, "é/k": GOOD}, {"é/.wh.한": b""}], ["é/k"]),
    "a wheel inside": ([{"w.whl": zipped({"k": GOOD})}], ["w.whl!k"]),
}


@pytest.mark.parametrize("case", MERGES)
def test_what_the_layers_leave(machine, case):
    layers, left = MERGES[case]
    machine.write("i.tar", docker_archive(*layers))
    assert inside(check(machine, "i.tar").expect(0), "i.tar") == dict.fromkeys(left, "native")
    assert os.listdir(machine.work) == ["i.tar"]
    assert not os.listdir(machine.root / "tmp")


def test_a_link_never_leads_to_the_host(machine):
    host = machine.write("host.so", BAD)
    machine.write("i.tar", docker_archive({"k": GOOD, "lib.so": Link(str(host))}))
    assert verdicts(check(machine, "i.tar").expect(0)) == {"i.tar!k": "native"}


def test_a_repeated_layer_is_reached_through_a_link(machine):
    files = docker_files(UPPER, LOWER, UPPER)
    (image,) = json.loads(files["manifest.json"])
    image["Layers"][2] = f"{'0' * 64}/layer.tar"
    files[image["Layers"][2]] = Link(f"../{image['Layers'][0]}")
    machine.write("i.tar", tar({**files, "manifest.json": json.dumps([image]).encode()}))
    assert inside(check(machine, "i.tar").expect(0), "i.tar") == LEFT


def test_each_image_of_an_archive_is_judged(machine):
    new = docker_files(LOWER, UPPER, tag="new:1")
    old = docker_files(LOWER, tag="old:1")
    both = json.loads(new["manifest.json"]) + json.loads(old["manifest.json"])
    machine.write("i.tar", tar({**new, **old, "manifest.json": json.dumps(both).encode()}))
    found = inside(check(machine, "i.tar").expect(1), "i.tar")
    assert found["new:1!usr/c.so"] == found["old:1!usr/c.so"] == "jit"
    assert (found["new:1!usr/a.so"], found["old:1!usr/a.so"]) == ("native", "fails")


def two_platforms():
    layout = Layout()
    there = layout.add_image(tar({"there": BAD}), processor=OTHER_PROCESSOR)
    here = layout.add_image(tar({"here": GOOD}))
    attestation = layout.add_image(b"{}", processor="unknown", pack=bytes)
    index = layout.add_json({"manifests": [there, here, attestation]}, "index.v1+json")
    return layout.files(index), here


def test_platforms(machine):
    machine.write("i.tar", tar(two_platforms()[0]))
    result = check(machine, "i.tar").expect(0, f"judged for linux/{THIS_PROCESSOR}; it also lists")
    assert verdicts(result) == {"i.tar!here": "native"}
    for name in (f"linux/{OTHER_PROCESSOR}", OTHER_PROCESSOR.replace("arm64", "aarch64")):
        assert verdicts(check(machine, "i.tar", "--platform", name)) == {"i.tar!there": "fails"}
    result = check(machine, "i.tar", "--platform", "linux/s390x")
    result.expect(2, "no image for linux/s390x", "linux/amd64", "linux/arm64")


def test_a_platform_that_was_not_pulled(machine):
    files, here = two_platforms()
    del files[f"blobs/sha256/{here['digest'].removeprefix('sha256:')}"]
    machine.write("i.tar", tar(files))
    check(machine, "i.tar").expect(1, f"judged for linux/{OTHER_PROCESSOR}")
    check(machine, "i.tar", "--platform", THIS_PROCESSOR).expect(2, "is missing")


SOUND = tar({"k": GOOD})
NOISY = tar({"a": GOOD, "noise": b"".join(digest(bytes(n)).encode() for n in range(200))})
NOISY_BLOB = f"blobs/sha256/{digest(NOISY)}"
NOISY_LAYER = f"{digest(NOISY)}/layer.tar"
AFTER_FIRST_MEMBER = tarfile.BLOCKSIZE + len(GOOD) + -len(GOOD) % tarfile.BLOCKSIZE


def changed(files, name, contents):
    return tar([(key, value) for key, value in {**files, name: contents}.items() if value])


PLAIN_OCI = oci_files(SOUND, NOISY, pack=bytes)
DOCKER = docker_files(SOUND, NOISY)
BROKEN = {
    "missing blob": (changed(PLAIN_OCI, NOISY_BLOB, None), "layer 2 of 2"),
    "missing layer": (changed(DOCKER, NOISY_LAYER, None), "it is missing"),
    "short blob": (changed(PLAIN_OCI, NOISY_BLOB, NOISY[:-512]), "the manifest says"),
    "cut in a file": (changed(DOCKER, NOISY_LAYER, NOISY[:5000]), "cut short"),
    "cut between files": (changed(DOCKER, NOISY_LAYER, NOISY[:AFTER_FIRST_MEMBER]), "end mark"),
    "cut gzip": (changed(DOCKER, NOISY_LAYER, gzip.compress(NOISY)[:-900]), "cut short"),
    "no tar": (changed(DOCKER, NOISY_LAYER, b"text"), "no tar archive"),
    "no index": (changed(PLAIN_OCI, "index.json", None), "index.json is missing"),
    "cut index": (changed(PLAIN_OCI, "index.json", b'{"manifests": ['), "index.json:"),
    "cut archive": (tar(DOCKER)[:15000], "cut short"),
    "cut before the manifest": (tar(DOCKER)[: 512 + len(SOUND)], "end mark"),
    "dangling hard link": (docker_archive({"k": GOOD, "a": HardLink("b")}), "a hard link to"),
    "loop": (docker_archive({"k": GOOD, "a": Link("a"), "a/b": BAD}), "40 links"),
}


@pytest.mark.parametrize("case", BROKEN)
def test_a_broken_image_is_never_a_pass(machine, case):
    contents, cause = BROKEN[case]
    machine.write("i.tar", contents)
    machine.write("app", GOOD)
    assert verdicts(check(machine, "i.tar", "app").expect(2, cause)) == {"app": "native"}
    check(machine, "-", stdin=contents).expect(2, cause)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("end", [tarfile.BLOCKSIZE + len(GOOD), AFTER_FIRST_MEMBER])
def test_a_layer_may_stop_at_its_last_file(machine, pack, end):
    machine.write("i.tar", tar(oci_files(SOUND[:end], pack=pack)))
    assert verdicts(check(machine, "i.tar").expect(0)) == {"i.tar!k": "native"}


def test_what_cannot_be_opened_in_an_image_is_a_warning(machine):
    machine.write("i.tar", docker_archive({"k": GOOD, "data.sqsh": b"hsqs" + bytes(99)}))
    assert unread(check(machine, "i.tar").expect(0, "squashfs")) == ["i.tar!data.sqsh"]


def test_without_libarchive(machine):
    write_files(machine, "layout", oci_files(SOUND))
    machine.write("i.tar", tar(oci_files(SOUND)))
    hide_library(machine, "libarchive.so.13")
    for name in ("layout", "i.tar"):
        assert unread(check(machine, name).expect(3, "install libarchive13")) == [name]


def test_an_empty_pipe_is_an_error(machine):
    check(machine, "-").expect(2, "it is empty", "docker save")


@pytest.mark.parametrize("form", ["docker", "oci-plain"])
def test_what_lies_beside_an_image_is_judged_too(machine, form):
    files = {**FORMS[form](), "build/app": BAD, "extra.tar": tar({"k": JIT})}
    write_files(machine, "work", files)
    machine.write("work.tar", tar(files))
    for name, separator in (("work", "/"), ("work.tar", "!")):
        beside = {f"{name}{separator}build/app": "fails", f"{name}{separator}extra.tar!k": "jit"}
        left = {f"{name}!{path}": verdict for path, verdict in LEFT.items()}
        assert verdicts(check(machine, name).expect(1)) == {**left, **beside}


def compat_library(note):
    header = struct.pack("<III", 19, len(note) + 1, 0) + b"NVIDIA Corporation\0\0"
    return elf({".note.cuda.fwd_compatibility": header + note + b"\0"})


def test_the_compat_driver_is_found_through_links(machine):
    note = b'{"format":1,"CUDA version":"13.2","driver":[535,570,580],"device":[1,2]}'
    folder = "usr/local/cuda-13.2/compat"
    files = {
        "usr/local/cuda": Link("/usr/local/cuda-13.2"),
        f"{folder}/libcuda.so.595.45.04": compat_library(note),
        f"{folder}/libcuda.so.1": Link("libcuda.so.595.45.04"),
        "k.ptx": ptx("80", version="9.2"),
    }
    second_driver = {f"{folder}/libcuda.so.590.44.01": compat_library(note)}
    machine.write("one.tar", docker_archive(files))
    machine.write("two.tar", docker_archive(files, second_driver))
    for image, driver, status in [("one.tar", 570, 0), ("one.tar", 575, 1), ("two.tar", 570, 1)]:
        machine.run("check", "--gpu", "H100", "--driver", driver, image).expect(status)


def test_progress_shows_on_a_terminal(machine):
    image = docker_archive({"first": bytes(1 << 20), "opt/second": GOOD})
    reader, terminal = pty.openpty()
    command = [GPUARCH, "check", "--gpu", "H100", "-"]
    with machine.start(*command, stdin=subprocess.PIPE, stderr=terminal) as process:
        # The pipe holds far less than this, so the scan has begun when the write returns.
        process.stdin.write(image[: 1 << 19])
        time.sleep(PAST_PROGRESS_DELAY)
        process.stdin.write(image[1 << 19 :])
    assert b"opt/second" in os.read(reader, 9999)
