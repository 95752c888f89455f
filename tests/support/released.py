"""Reads tests/released, which records what each release promised, and sets the scene for it."""

import shutil

import yaml
from fatbins import program
from machine import FIXTURES, REPOSITORY

RELEASED = REPOSITORY / "tests/released"


def records(name):
    """The entries of the file of this name, from every release."""
    files = sorted(RELEASED.glob(f"*/{name}.yaml"))
    return [entry for file in files for entry in yaml.safe_load(file.read_text())]


def set_scene(machine):
    """The machine and the files that the recorded command lines speak of."""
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
