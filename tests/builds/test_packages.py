"""Each package, installed outside the checkout, does the main job."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from machine import GPUARCH, REPOSITORY, program, real_nvcc, tool

VERSION = (REPOSITORY / "VERSION").read_text().strip()
DIST = REPOSITORY / "dist"
PLAN = ["--gpu", "A100,H100", "--format", "cudaarchs"]


@pytest.fixture(scope="module")
def packaged():
    tool("sysroot")
    program("aarch64-linux-gnu-gcc")
    subprocess.run([REPOSITORY / "scripts/package", "--linux"], check=True)


def unpack(machine, kind, cpu):
    """Returns the prefix."""
    if kind == "deb":
        name = {"x86_64": "amd64", "aarch64": "arm64"}[cpu]
        subprocess.run(
            ["dpkg", "-x", DIST / f"gpuarch_{VERSION}_{name}.deb", machine.work], check=True
        )
        return machine.work / "usr"
    shutil.unpack_archive(DIST / f"gpuarch-{VERSION}-linux-{cpu}.tar.gz", machine.work)
    return machine.work / f"gpuarch-{VERSION}-linux-{cpu}"


def assert_does_the_main_job(machine, prefix):
    (machine.root / "bin/gpuarch").unlink()
    machine.use_real_tools().env["PATH"] += f":{prefix}/bin"
    result = machine.call("gpuarch", "explain", "-i", REPOSITORY / "examples/cluster.yaml")
    result.expect(0, "sm_75 sm_80 sm_90 compute_90 (compiled)")
    machine.write(
        "project/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.18)\nproject(demo NONE)\n"
        f"find_package(gpuarch {VERSION} REQUIRED)\ninclude(GpuArchDetect)\n",
    )
    machine.call("cmake", "project", "-DGPUARCH_GPUS=L4").expect(0, "gpuarch: 89")
    for path in "man/man1/gpuarch.1 bash-completion/completions/gpuarch zsh/site-functions".split():
        assert (prefix / "share" / path).stat().st_size > 0


@pytest.mark.parametrize("kind", ["deb", "tar"])
def test_x86_64(machine, packaged, kind):
    assert_does_the_main_job(machine, unpack(machine, kind, "x86_64"))


@pytest.mark.parametrize("kind", ["deb", "tar"])
@pytest.mark.parametrize("cpu", ["x86_64", "aarch64"])
def test_the_binary_is_small_and_runs_on_glibc_2_17_alone(machine, packaged, kind, cpu):
    binary = unpack(machine, kind, cpu) / "bin/gpuarch"
    assert binary.stat().st_size < 1 << 20
    needed = re.findall(r"NEEDED.*\[(.*)\]", machine.call(program("readelf"), "-d", binary).out)
    assert {name for name in needed if not name.startswith("ld-")} == {"libc.so.6", "libdl.so.2"}
    old = tool(f"sysroot/{cpu}-conda-linux-gnu/sysroot/lib64")
    loader = [old / "ld-2.17.so", "--library-path", old]
    emulator = [program("qemu-aarch64-static")] if cpu == "aarch64" else []
    result = machine.call(*emulator, *loader, binary, *PLAN, "--cuda", "13.0")
    assert result.expect(0).out == "80-real;90"


def test_probes_work_when_the_loader_is_run_by_hand(machine):
    machine.add_gpus("H100|9.0")
    loader = [next(Path("/lib64").glob("ld-linux*")), "--library-path", machine.root / "driver"]
    del machine.env["LD_LIBRARY_PATH"]
    result = machine.call(*loader, GPUARCH, "--cuda", "13.0", "--format", "cudaarchs")
    assert result.expect(0).out == "90"


def test_pip_from_a_git_url(machine):
    real_nvcc()  # without one, skip before the wheel is built
    subprocess.run([sys.executable, "-m", "venv", machine.work / "venv"], check=True)
    source = machine.root / "source"
    outputs = {REPOSITORY / ".git", DIST, *REPOSITORY.glob("build*")}
    shutil.copytree(
        REPOSITORY, source, ignore=lambda at, names: [n for n in names if Path(at, n) in outputs]
    )
    commit = "git init -q && git add . && git -c user.name=t -c user.email=t commit -qm source"
    subprocess.run(commit, shell=True, cwd=source, check=True)
    pip = [machine.work / "venv/bin/pip", "install", "--quiet", f"git+file://{source}"]
    subprocess.run(pip, check=True)
    assert_does_the_main_job(machine, machine.work / "venv")
