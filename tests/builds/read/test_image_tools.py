"""Images that buildah wrote, and random layers with `umoci unpack` as the oracle."""

import os
import random

import pytest
from images import FOLDER, HardLink, Link, oci_files, tar, write_files
from machine import program
from scans import BAD, GOOD, JIT, check, verdicts

SEEDS = range(int(os.environ.get("GPUARCH_TEST_SEEDS", "40")))
NAMES = ["a", "b", "c", "lib"]


def random_path(generator, deepest):
    return "/".join(generator.choices(NAMES, k=generator.randint(1, deepest)))


def random_entries(generator, files):
    """One change, after the folders that lead to it unless those are left to be implied."""
    path = random_path(generator, 3)
    folder, _, name = path.rpartition("/")
    steps = path.split("/")
    parents = [("/".join(steps[:end]), FOLDER) for end in range(1, len(steps))]
    kind = generator.choice(["file"] * 6 + ["folder", "link", "hard", "whiteout", "opaque"])
    if kind == "hard" and files:
        return [*parents, (path, HardLink(generator.choice(files[-3:])))]
    if kind == "link":
        return [
            *parents,
            (path, Link(generator.choice(["", "/", "../"]) + random_path(generator, 2))),
        ]
    if kind == "whiteout":
        return [*parents, (f"{folder}/.wh.{name}".lstrip("/"), b"")]
    if kind == "opaque":
        return [*parents, (path, FOLDER), (f"{path}/.wh..wh..opq", b"")]
    if kind == "folder":
        return [*parents, (path, FOLDER)]
    files.append(path)
    return [*parents, (path, generator.choice([GOOD, BAD, JIT, b"text"]))]


def random_layer(generator, files):
    """Each path stands once in a layer, as the format asks, and nothing stands below a file."""
    entries = {}
    for _ in range(generator.randint(1, 12)):
        *parents, (path, contents) = random_entries(generator, files)
        if path not in entries and all(entries.get(name) is FOLDER for name, _ in parents):
            entries.update([*parents, (path, contents)])
    return tar(entries)


def unpack_random_image(machine, generator):
    """umoci refuses some draws, such as a hard link to a file that is gone; then it draws again."""
    for attempt in range(20):
        files = []
        layers = [random_layer(generator, files) for _ in range(generator.randint(2, 5))]
        write_files(machine, f"image{attempt}", oci_files(*layers))
        unpack = [program("umoci"), "unpack", "--rootless", "--image", f"image{attempt}:demo"]
        if machine.call(*unpack, f"bundle{attempt}").status == 0:
            return f"image{attempt}", f"bundle{attempt}/rootfs"
    pytest.fail("umoci unpacked none of the images")


@pytest.mark.parametrize("seed", SEEDS)
def test_an_image_agrees_with_its_unpacked_root(machine, seed):
    image, root = unpack_random_image(machine, random.Random(seed))
    packed, unpacked = check(machine, image), check(machine, root)
    expected = {path.replace(f"{root}/", f"{image}!"): v for path, v in verdicts(unpacked).items()}
    assert (verdicts(packed), packed.status) == (expected, unpacked.status)


DOCKERFILE = """FROM scratch AS stage
COPY good bad /
FROM scratch
COPY --from=stage /bad /opt/k.so
COPY --from=stage /good /opt/k.so
COPY jit /opt/jit.so
"""


def test_every_form_that_buildah_writes(machine):
    write_files(machine, ".", {"Dockerfile": DOCKERFILE, "good": GOOD, "bad": BAD, "jit": JIT})
    storage = ["--root", machine.root / "storage", "--runroot", machine.root / "run"]
    buildah = [program("buildah"), *storage, "--storage-driver", "vfs"]
    machine.env["PATH"] = os.environ["PATH"]
    machine.call(*buildah, "bud", "--isolation", "chroot", "--layers", "-t", "demo", ".").expect(0)
    for transport, name, *options in [
        ("docker-archive", "docker.tar"),
        ("oci-archive", "oci.tar"),
        ("oci-archive", "zstd.tar", "--compression-format", "zstd"),
        ("oci", "layout"),
        ("dir", "blobs"),
    ]:
        machine.call(*buildah, "push", *options, "demo", f"{transport}:{name}").expect(0)
        expected = {f"{name}!opt/k.so": "native", f"{name}!opt/jit.so": "jit"}
        assert verdicts(check(machine, name).expect(0)) == expected
