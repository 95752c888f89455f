"""Builds small layers, Docker archives and OCI layouts."""

import gzip
import hashlib
import io
import json
import platform
import subprocess
import tarfile
from typing import NamedTuple

from machine import program

OCI = "application/vnd.oci.image"
THIS_PROCESSOR = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
FOLDER = None


class Link(NamedTuple):
    target: str


class HardLink(NamedTuple):
    target: str


def tar(members, form=tarfile.PAX_FORMAT):
    """Takes a dict or a list of pairs: from a name to bytes, FOLDER, a Link or a HardLink."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=form) as archive:
        for name, contents in members.items() if isinstance(members, dict) else members:
            entry = tarfile.TarInfo(name)
            entry.mode = 0o755
            if isinstance(contents, bytes):
                entry.size = len(contents)
                archive.addfile(entry, io.BytesIO(contents))
                continue
            if contents is FOLDER:
                entry.type = tarfile.DIRTYPE
            else:
                entry.type = tarfile.SYMTYPE if isinstance(contents, Link) else tarfile.LNKTYPE
                entry.linkname = contents.target
            archive.addfile(entry)
    return packed.getvalue()


def zstd(data):
    return subprocess.run([program("zstd")], input=data, capture_output=True, check=True).stdout


def digest(blob):
    return hashlib.sha256(blob).hexdigest()


def configuration(layers, env=(), processor=THIS_PROCESSOR):
    rootfs = {"type": "layers", "diff_ids": [f"sha256:{digest(layer)}" for layer in layers]}
    fields = {"os": "linux", "architecture": processor, "config": {"Env": env}, "rootfs": rootfs}
    return json.dumps(fields).encode()


def docker_files(*layers, env=(), tag="demo:latest", pack=bytes):
    """The members of what `docker save` wrote before release 25. The manifest comes last."""
    config = configuration(layers, env)
    files = {f"{digest(layer)}/layer.tar": pack(layer) for layer in layers}
    names = [f"{digest(layer)}/layer.tar" for layer in layers]
    image = {"Config": f"{digest(config)}.json", "RepoTags": [tag], "Layers": names}
    return {**files, image["Config"]: config, "manifest.json": json.dumps([image]).encode()}


def docker_archive(*layers, env=()):
    """Each layer is what tar() takes."""
    return tar(docker_files(*map(tar, layers), env=env))


class Layout:
    def __init__(self):
        self.blobs = {}

    def add(self, blob, kind, **fields):
        self.blobs[f"blobs/sha256/{digest(blob)}"] = blob
        described = {"digest": f"sha256:{digest(blob)}", "size": len(blob)}
        return {"mediaType": f"{OCI}.{kind}", **described, **fields}

    def add_json(self, document, kind, **fields):
        return self.add(json.dumps({"schemaVersion": 2, **document}).encode(), kind, **fields)

    def add_image(self, *layers, env=(), processor=THIS_PROCESSOR, pack=gzip.compress):
        """Takes whole tar archives, and returns the image's entry for an index."""
        config = self.add(configuration(layers, env, processor), "config.v1+json")
        kind = "layer.v1.tar+gzip" if pack is gzip.compress else "layer.v1.tar"
        manifest = {"config": config, "layers": [self.add(pack(each), kind) for each in layers]}
        system = "unknown" if processor == "unknown" else "linux"
        where = {"os": system, "architecture": processor}
        return self.add_json(manifest, "manifest.v1+json", platform=where)

    def files(self, *entries):
        tag = {"annotations": {"org.opencontainers.image.ref.name": "demo"}}
        index = {"schemaVersion": 2, "manifests": [{**tag, **entry} for entry in entries]}
        marker = b'{"imageLayoutVersion": "1.0.0"}'
        top = {"index.json": json.dumps(index).encode(), "oci-layout": marker}
        return {**dict(sorted(self.blobs.items())), **top}


def oci_files(*layers, **options):
    layout = Layout()
    return layout.files(layout.add_image(*layers, **options))


def write_files(machine, folder, files):
    for name, contents in files.items():
        machine.write(f"{folder}/{name}", contents)
