"""Writes environments as pip and conda leave them, for tests of `check`."""

import json

from fatbins import program

SITE = "venv/lib/python3.11/site-packages"
CUDA_13 = "sm_75 sm_80 sm_90 sm_100 sm_120"


def pip_files(name, version, files, tag="manylinux_2_28_x86_64"):
    """The files of a package with its records, by their paths in site-packages or in a wheel."""
    info = f"{name}-{version}.dist-info"
    record = "".join(f"{path},sha256=x,1\r\n" for path in files)
    return {**files, f"{info}/RECORD": record, f"{info}/WHEEL": f"Tag: cp311-cp311-{tag}\n"}


def pip_install(machine, name, version, files, site=SITE, **options):
    for path, contents in pip_files(name, version, files, **options).items():
        machine.write(f"{site}/{path}", contents)


def conda_install(machine, name, version, files, prefix="env"):
    for path, contents in files.items():
        machine.write(f"{prefix}/{path}", contents)
    record = {"depends": ["a"], "files": list(files), "name": name, "version": version}
    machine.write(f"{prefix}/conda-meta/{name}-{version}-h0_0.json", json.dumps(record))


def torch_files(version, cuda, targets):
    return {
        "torch/version.py": f"__version__ = '{version}'\ncuda: Optional[str] = '{cuda}'\n",
        "torch/lib/libtorch_cuda.so": program(targets),
    }


def install_torch(machine, version="2.9.0", cuda="13.0", targets=CUDA_13, **options):
    pip_install(machine, "torch", version, torch_files(version, cuda, targets), **options)


def diagnostics(result, code):
    return [entry for entry in result.json["diagnostics"] if entry["code"] == code]
