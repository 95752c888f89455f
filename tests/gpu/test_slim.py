"""Slimmed code computes on the real GPU what it did before, bit for bit."""

import importlib.util
import json
import os
import shutil
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from projects import build_program

WORKLOADS = Path(__file__).parent / "workloads"
FRAMEWORKS = ["torch", "cupy", "jax"]
RUNS = [(framework, loading) for framework in FRAMEWORKS for loading in ("LAZY", "EAGER")]


def link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def copy_of_environment(machine):
    folder = machine.work / "venv"
    machine.call(sys.executable, "-m", "venv", "--without-pip", folder).expect(0)
    (site,) = folder.glob("lib/python*/site-packages")
    own = sysconfig.get_path("purelib")
    shutil.copytree(own, site, symlinks=True, copy_function=link_or_copy, dirs_exist_ok=True)
    # Its own libraries come first, so that a toolkit's on the machine do not stand in for them.
    libraries = [*site.glob("nvidia/*/lib"), machine.env["LD_LIBRARY_PATH"]]
    machine.env["LD_LIBRARY_PATH"] = ":".join(map(str, libraries))
    return folder


def run_workloads(machine, folder):
    def run(framework, loading):
        script = WORKLOADS / f"with_{framework}.py"
        env = {"CUDA_MODULE_LOADING": loading, "NCCL_SOCKET_IFNAME": "lo"}
        result = machine.call(folder / "bin/python", "-B", script, **env).expect(0)
        report = json.loads(result.out.splitlines()[-1])
        assert report["libraries"]
        assert [path for path in report["libraries"] if not path.startswith(str(folder))] == []
        return report["results"]

    with ThreadPoolExecutor() as pool:
        return list(pool.map(run, *zip(*RUNS)))


def test_a_python_environment(machine, gpu):
    if not all(map(importlib.util.find_spec, FRAMEWORKS)):
        pytest.skip("needs a GPU machine with PyTorch, CuPy and JAX")
    folder = copy_of_environment(machine)
    before = run_workloads(machine, folder)
    result = machine.run("slim", "--local", "--ptx", "none", "-f", "json", folder).expect(0)
    report = result.json
    assert {file["result"] for file in report["files"]} <= {"slimmed", "nothing-to-drop"}
    assert report["bytes_after"] < report["bytes_before"] / 2
    assert run_workloads(machine, folder) == before


@pytest.mark.parametrize("options", [[], ["-rdc=true"]], ids=["whole", "rdc"])
@pytest.mark.parametrize("own_code", ["sm_{}", "compute_75"])
def test_a_program(machine, gpu, options, own_code):
    other = "sm_80" if gpu["number"].startswith("12") else "sm_120"
    targets = f"sm_75 {own_code.format(gpu['number'])} {other}"
    build_program(machine, targets, targets, targets, *options)
    before = machine.call("./app").expect(0).out
    machine.run("slim", "--local", "--ptx", "none", "app").expect(0, "1 of 1")
    for loading in ("LAZY", "EAGER"):
        result = machine.call("./app", CUDA_MODULE_LOADING=loading, CUDA_CACHE_DISABLE=1)
        assert result.expect(0).out == before
