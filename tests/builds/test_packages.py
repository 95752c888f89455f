"""Each package, installed outside the checkout, does the main job."""

import functools
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from cmake_project import hide_the_program
from machine import GPUARCH, REPOSITORY, program, real_nvcc, tool
from packed_code import write_packed_code

VERSION = (REPOSITORY / "VERSION").read_text().strip()
DIST = REPOSITORY / "dist"
PLAN = ["--gpu", "A100,H100", "--format", "cudaarchs"]


@pytest.fixture(scope="module")
def packaged():
    """Builds the packages of one processor, the first time that they are asked for."""
    tool("sysroot")

    @functools.cache
    def package(cpu):
        program(f"{cpu}-linux-gnu-gcc")
        subprocess.run([REPOSITORY / "scripts/package", cpu], check=True)
        return cpu

    return package


def wheel_for(cpu):
    return DIST / f"gpuarch-{VERSION}-py3-none-manylinux2014_{cpu}.manylinux_2_17_{cpu}.whl"


def unpack(machine, kind, cpu):
    """Returns the prefix."""
    if kind == "deb":
        name = {"x86_64": "amd64", "aarch64": "arm64"}[cpu]
        subprocess.run(
            ["dpkg", "-x", DIST / f"gpuarch_{VERSION}_{name}.deb", machine.work], check=True
        )
        return machine.work / "usr"
    if kind == "wheel":
        shutil.unpack_archive(wheel_for(cpu), machine.work, "zip")
        (machine.work / f"gpuarch-{VERSION}.data/scripts").rename(machine.work / "bin")
        (machine.work / "bin/gpuarch").chmod(0o755)
        return machine.work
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
    assert_does_the_main_job(machine, unpack(machine, kind, packaged("x86_64")))


@pytest.mark.parametrize("kind", ["deb", "tar", "wheel"])
@pytest.mark.parametrize("cpu", ["x86_64", "aarch64"])
def test_the_binary_is_small_and_runs_on_glibc_2_17_alone(machine, packaged, kind, cpu):
    binary = unpack(machine, kind, packaged(cpu)) / "bin/gpuarch"
    assert binary.stat().st_size < 2 << 20
    needed = re.findall(r"NEEDED.*\[(.*)\]", machine.call(program("readelf"), "-d", binary).out)
    assert {name for name in needed if not name.startswith("ld-")} == {"libc.so.6", "libdl.so.2"}
    old = tool(f"sysroot/{cpu}-conda-linux-gnu/sysroot/lib64")
    loader = [old / "ld-2.17.so", "--library-path", old]
    emulator = [program("qemu-aarch64-static")] if cpu == "aarch64" else []
    result = machine.call(*emulator, *loader, binary, *PLAN, "--cuda", "13.0")
    assert result.expect(0).out == "80-real;90"


@pytest.mark.parametrize("cpu", ["x86_64", "aarch64"])
def test_a_package_unpacks_on_a_bare_machine(machine, packaged, cpu):
    binary = unpack(machine, "tar", packaged(cpu)) / "bin/gpuarch"
    names = write_packed_code(machine)
    for library in ("libz.so.1", "libzstd.so.1", "libarchive.so.13"):
        machine.write(f"../driver/{library}", "not a library")
    old = tool(f"sysroot/{cpu}-conda-linux-gnu/sysroot/lib64")
    emulator = [program("qemu-aarch64-static")] if cpu == "aarch64" else []
    loader = [old / "ld-2.17.so", "--library-path", f"{machine.root}/driver:{old}"]
    check = ["check", "--gpu", "H100", "--format", "json", *names]
    report = machine.call(*emulator, *loader, binary, *check).json
    assert (len(report["files"]), report["unread"]) == (len(names), [])
    assert machine.run(*check).json["unread"]


def test_pip_builds_the_example_library_in_isolation(machine, packaged):
    """With no GPU this is a release, so `check` proves the wheel with the words that built it."""
    packaged("x86_64")
    machine.use_real_tools()
    hide_the_program(machine)
    machine.env.update({name: os.environ[name] for name in os.environ if name.startswith("PIP_")})
    example = shutil.copytree(REPOSITORY / "examples/library", machine.root / "a/b/library")
    pip = [sys.executable, "-m", "pip", "wheel", "--verbose", "--find-links", DIST, example]
    result = machine.call(*pip, HOME=Path.home(), GPUARCH_CACHE_DIR=machine.root / "cache")
    assert "Building gpuarch" not in result.expect(0, "for GPUARCH_FALLBACK=7.5+").said
    (wheel,) = machine.work.glob("squares-*.whl")
    machine.run("check", "--strict", "--gpu", "7.5+", wheel).expect(0)
    machine.run("check", "--gpu", "7.0+", wheel).expect(1, "7.0")


@pytest.mark.parametrize("place", ["venv", "target"])
def test_the_wheel(machine, packaged, place):
    pip = [sys.executable, "-m", "pip"]
    install = ["install", "--quiet", "--no-index", wheel_for(packaged("x86_64"))]
    python = sys.executable
    prefix = machine.work / "my python"
    if place == "venv":
        python = prefix / "bin/python"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", prefix], check=True)
        subprocess.run([*pip, "--python", python, *install], check=True)
    else:
        subprocess.run([*pip, *install, "--target", prefix], check=True)
        machine.env["PYTHONPATH"] = str(prefix)
    assert_has_the_module(machine, python, prefix)
    assert_does_the_main_job(machine, prefix)


def assert_has_the_module(machine, python, prefix):
    use = (
        "import gpuarch; print(gpuarch.program(), gpuarch.flags('numbers', gpu='L4', cuda='13.0'))"
    )
    assert machine.call(python, "-c", use).expect(0).out == f"{prefix}/bin/gpuarch 89"
    assert list(prefix.glob("**/gpuarch/py.typed"))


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
    assert_has_the_module(machine, machine.work / "venv/bin/python", machine.work / "venv")
    assert_does_the_main_job(machine, machine.work / "venv")
