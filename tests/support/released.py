"""Reads tests/released, which records what each release promised, and sets the scene for it."""

import functools
import gzip
import json
import shutil

import yaml
from fatbins import archive, container, container_of, entry, program
from images import Layout, docker_archive, oci_files, tar
from machine import FIXTURES, REPOSITORY
from packages import pip_files
from scans import zipped
from windows_files import dll

RELEASED = REPOSITORY / "tests/released"


def records(name):
    """The cases in the file of this name, from every release. Each gains the key `release`."""
    return [
        {**case, "release": file.parent.name}
        for file in sorted(RELEASED.glob(f"*/{name}.yaml"))
        for case in yaml.safe_load(file.read_text())
    ]


def set_scene(machine):
    """The machine and the files that the cases of every release speak of."""
    machine.add_gpus("NVIDIA H100 PCIe|9.0")
    machine.add_toolkit()
    package = machine.add_torch("2.9.0", "13.0")
    machine.write(package / "lib/libtorch_cuda.so", program("sm_75 sm_80 sm_90"))
    shutil.copy(RELEASED / "0.1/inventories/typed-cluster.yaml", machine.work / "cluster.yaml")
    machine.write("good.o", program("sm_75 sm_80 sm_90 compute_90"))
    machine.write("jit.o", program("compute_75"))
    machine.write("hopper.o", program("sm_90"))
    machine.write("partial.o", program("sm_75 sm_80 sm_90", "sm_90"))
    machine.write("cut.o", program("sm_90")[:100])
    machine.write("kernel.cu", "__global__ void kernel() {}\n")
    machine.write("nodes.txt", "gpu[1-2]|gpu:a100:4|(null)|batch\n")
    machine.write("untyped.txt", "gpu1|gpu:a100:4|(null)|batch\ngpu2|gpu:4|(null)|batch\n")
    shutil.copy(FIXTURES / "inventory-v1.yaml", machine.work / "every-key.yaml")


def inside(folder, files):
    return {f"{folder}/{name}": contents for name, contents in files.items()}


def compile_database(**flags_by_source):
    compiles = [
        {"directory": "/src", "file": f"{name}.cu", "command": f"nvcc {flags} -c {name}.cu"}
        for name, flags in flags_by_source.items()
    ]
    return json.dumps(compiles)


@functools.cache
def files_of_0_2():
    """What is called good serves cluster.yaml, and what is called hopper serves only its H100."""
    good, hopper = program("sm_75 sm_80 sm_90 compute_90"), program("sm_90")
    files = {}
    for name, code in {"good": good, "hopper": hopper}.items():
        package = pip_files("demo", "1.0", {"demo/libdemo.so": code})
        layer = {"opt/libdemo.so": code}
        files[f"{name}.a"] = archive(code)
        files[f"{name}.whl"] = zipped(package)
        files[f"{name}.tar.gz"] = gzip.compress(tar(layer))
        files[f"{name}-image.tar"] = docker_archive(layer)
        files |= inside(f"{name}-oci", oci_files(tar(layer)))
        files |= inside(f"{name}-env/lib/python3.11/site-packages", package)
    both = Layout()
    for_x86 = both.add_image(tar({"opt/libdemo.so": good}), processor="amd64")
    for_arm = both.add_image(tar({"opt/libdemo.so": hopper}), processor="arm64")
    guarded = container_of(entry("sm_80", {"k": "empty"}), entry("sm_90", {"k": "works"}))
    return files | {
        "two-platforms.tar": tar(both.files(for_x86, for_arm)),
        "mended-image.tar": docker_archive({"opt/a.so": hopper}, {"opt/a.so": good}),
        "demanding-image.tar": docker_archive({"a.so": good}, env=["NVIDIA_REQUIRE_CUDA=cuda>=99"]),
        "sealed.7z": b"7z\xbc\xaf\x27\x1c" + bytes(64),
        "good.dll": dll({".nv_fatb": container("sm_75 sm_80 sm_90")}),
        "needing.dll": dll({".nv_fatb": container("sm_75 sm_80 sm_90")}, ["hopper.dll"]),
        "hopper.dll": dll({".nv_fatb": container("sm_90")}),
        "guarded.o": program(guarded),
        "good.json": compile_database(a="-arch=all-major"),
        "hopper.json": compile_database(a="-arch=sm_90"),
        "partial.json": compile_database(a="-arch=all-major", b="-arch=sm_90"),
        "jit.json": compile_database(a="-arch=compute_75"),
        "project/README": "A folder with no GPU code, for builds to run in.\n",
    }


# The files that a release's cases need beside those of set_scene().
FILES_BY_RELEASE = {"0.1": dict, "0.2": files_of_0_2}


def set_scene_for(machine, case):
    """The common scene, the files of the case's release, and the case's own `files`."""
    set_scene(machine)
    for name, contents in (FILES_BY_RELEASE[case["release"]]() | case.get("files", {})).items():
        machine.write(name, contents)


def replay(machine, case):
    """Runs a case's command line, and compares the status and standard output with the record."""
    result = machine.shell(case["run"]).expect(case["status"])
    if "prints" in case:
        assert result.out == case["prints"]
    if "has_lines" in case:
        assert set(case["has_lines"]) <= set(result.stdout.splitlines())


def json_keys(value, path=""):
    """Each key's path with the type of its value, such as `groups[].cc=str`."""
    if isinstance(value, dict):
        found = set()
        for key, inner in value.items():
            found |= json_keys(inner, f"{path}.{key}".lstrip("."))
        return found
    if isinstance(value, list):
        return {path}.union(*(json_keys(inner, f"{path}[]") for inner in value))
    if value is None:
        return {path}
    return {path, f"{path}={type(value).__name__}"}


def groups_of(machine, inventory):
    """Each group of an inventory as one line, with all that the inventory says about it."""
    report = machine.run("explain", "-i", inventory, "--cuda", "12.9", "-f", "json").json
    keys = ("name", "gpu", "cc", "driver", "cuda", "hosts", "count", "tags")
    return [" | ".join(str(group[key]) for key in keys) for group in report["groups"]]
