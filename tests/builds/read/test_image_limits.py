"""The digests of layers, and the stated limits of images."""

import gzip
import json

import pytest
from images import Layout, digest, docker_archive, docker_files, oci_files, tar, write_files
from scans import BAD, GOOD, check, hide_library, verdicts

LAYER = tar({"good": GOOD, "text": b"sound" * 99, "bad": BAD})


def stored_gzip(data):
    return gzip.compress(data, compresslevel=0)


def change_a_word(layer):
    return layer.replace(b"sound", b"Sound")


def zero_the_end(layer):
    return layer[: layer.rindex(b"bad\0")].ljust(len(layer), b"\0")


def named_as_crane_does():
    files = docker_files(LAYER, pack=stored_gzip)
    layer = files.pop(f"{digest(LAYER)}/layer.tar")
    (image,) = json.loads(files["manifest.json"])
    image["Layers"] = [f"{digest(layer)}.tar.gz"]
    return {**files, image["Layers"][0]: layer, "manifest.json": json.dumps([image]).encode()}


@pytest.mark.parametrize(
    ("files", "alter"),
    [
        (docker_files(LAYER), change_a_word),
        (docker_files(LAYER), zero_the_end),
        (named_as_crane_does(), change_a_word),
        (oci_files(LAYER, pack=bytes), zero_the_end),
        (oci_files(LAYER, pack=stored_gzip), change_a_word),
    ],
)
def test_an_altered_layer_is_damaged(machine, files, alter):
    machine.write("sound.tar", tar(files))
    assert len(verdicts(check(machine, "sound.tar").expect(1))) == 2
    (name,) = (name for name, contents in files.items() if b"sound" in contents)
    altered = {**files, name: alter(files[name])}
    machine.write("altered.tar", tar(altered))
    write_files(machine, "altered", altered)
    for image in ("altered.tar", "altered"):
        result = check(machine, image).expect(2)
        assert not verdicts(result)
        assert "do not match its digest" in result.said or "its checksum is wrong" in result.said


def test_without_libcrypto_the_digests_are_assumed(machine):
    machine.write("image.tar", docker_archive({"good": GOOD}))
    assert "image-unverified" not in check(machine, "image.tar").expect(0).codes
    for version in ("1.1", "3", "4"):
        hide_library(machine, f"libcrypto.so.{version}")
    check(machine, "image.tar").expect(0, "assumed that its layers match", "libssl3")


def of_layers(count):
    return tar(oci_files(*[tar({"k": GOOD})] * count, pack=bytes))


def of_manifests(count):
    layout = Layout()
    image = layout.add_image(tar({"k": GOOD}))
    others = [
        {"digest": f"sha256:{n:064x}", "platform": {"architecture": "z"}} for n in range(count)
    ]
    return tar(layout.files(image, *others[1:]))


def of_configurations(count):
    layout = Layout()
    padding = "x" * (3 << 20)
    images = [layout.add_image(tar({"k": GOOD}), env=[f"A{n}={padding}"]) for n in range(count)]
    return tar(layout.files(*images))


def of_folders(count):
    return docker_archive({"d/" * count + "k": GOOD})


@pytest.mark.parametrize(
    ("image", "most", "limit"),
    [
        (of_layers, 1024, "1,024 layers"),
        (of_manifests, 1024, "1,024 manifests"),
        (of_configurations, 2, "8 MiB"),
        (of_folders, 255, "256 folders"),
    ],
)
def test_a_limit_is_where_it_is_stated(machine, image, most, limit):
    check(machine, "-", stdin=image(most)).expect(0)
    check(machine, "-", stdin=image(most + 1)).expect(2, limit)


def test_names_count_in_every_layer_that_repeats_them(machine):
    layer = tar({str(n): b"" for n in range(2500)})
    layout = Layout()
    image = layout.add_image(layer)
    manifest = json.loads(layout.blobs[f"blobs/{image['digest'].replace(':', '/')}"])
    manifest["layers"] *= 1001
    machine.write("image.tar", tar(layout.files(layout.add_json(manifest, "manifest.v1+json"))))
    check(machine, "image.tar").expect(2, "layer 1001 of 1001", "2,500,000 names")
