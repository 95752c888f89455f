import os
import subprocess
import sys

import pytest
from machine import GPUARCH

H100 = ["-g", "H100", "--driver", "580", "-f", "json"]


def verified(result):
    return {target["verified"] for target in result.json["targets"]}


def test_search_order(machine):
    def chosen(*arguments):
        report = machine.run("explain", *H100, "--verify", "none", *arguments).json
        return report["toolkit"]["version"]

    machine.add_toolkit("12.0", "90", name="sysroot/usr/local/cuda", on_path=False)
    assert chosen() == "12.0"
    machine.env["CUDA_HOME"] = str(machine.add_toolkit("12.1", "90", name="home1", on_path=False))
    assert chosen() == "12.1"
    machine.env["CUDA_PATH"] = str(machine.add_toolkit("12.2", "90", name="path2", on_path=False))
    assert chosen() == "12.2"
    machine.add_toolkit("12.3", "90")
    assert chosen() == "12.3"
    named = machine.add_toolkit("12.4", "90", name="named", on_path=False)
    assert chosen("--nvcc", named / "bin/nvcc") == chosen("--nvcc", named) == "12.4"
    machine.env["CUDACXX"] = f"{named}/bin/nvcc -O2"
    assert chosen() == "12.4"
    assert chosen("--torch", "2.4") == "12.1"
    machine.run(*H100).expect(0, "planned for CUDA 12.4", "PyTorch would take CUDA 12.1")
    machine.run(*H100, CUDACXX="/gone/nvcc").expect(3, "CUDACXX points to /gone/nvcc")


def test_nvcc_outranks_the_tables(machine):
    machine.add_toolkit("15.1", "210 120 170 170a 170f")
    plan = ["-f", "cudaarchs", "--verify", "none"]
    assert machine.run(*plan, "-g", "17.2,sm_210").out == "170-real;210"
    assert machine.run(*plan, "-g", "17.0", "--variant", "specific").out == "170a-real"
    machine.run(*plan, "-g", "H100").expect(1, "CUDA 15.1 cannot build for 9.0")


@pytest.mark.parametrize("help_text", ["30 70 75", ""])
def test_a_toolkit_without_the_list_option(machine, help_text):
    machine.add_toolkit("10.1", help_text)
    assert machine.run("-g", "V100,3090", "-f", "cudaarchs").expect(0).out == "70-real;75"


def test_nvrtc_is_found_behind_a_wrapper(machine):
    folder = machine.add_toolkit(on_path=False)
    wrapper = machine.write("nvcc", f'#!/bin/sh\nexec {folder}/bin/nvcc "$@"\n', executable=True)
    assert verified(machine.run(*H100, "--nvcc", wrapper)) == {"compiled"}


def test_verification_outcomes(machine):
    folder = machine.add_toolkit()
    result = machine.run(*H100, FAKE_REJECT="sm_90")
    assert result.expect(1, "for sm_90", "the stand-in rejects this target").stdout == ""
    machine.run(*H100, FAKE_NVCC="reject").expect(1, "rejects these targets together", "refuses")
    machine.run(*H100, FAKE_NVCC="no-host").expect(0, "nvcc cannot compile anything here")
    neither = {"FAKE_NVRTC_MINOR": 2, "FAKE_NVCC": "no-host"}
    assert verified(machine.run(*H100, **neither).expect(0, "13.2, not 13.0")) == {"no"}
    assert verified(machine.run(*H100, "--verify", "none")) == {"no"}
    machine.run(*H100, "--strict", **neither).expect(1)
    (folder / "lib64/libnvrtc.so.13").write_text("damaged")
    result = machine.run(*H100, FAKE_NVCC="no-headers")
    assert verified(result.expect(0, "NVRTC is missing")) == {"no"}
    result = machine.run(*H100, FAKE_REJECT="sm_90")
    result.expect(1, "nvcc cannot compile the test kernel for sm_90")
    assert verified(machine.run(*H100, "--strict").expect(0)) == {"compiled"}
    assert verified(machine.run(*H100, FAKE_NVCC="no-headers")) == {"compiled"}, "from the cache"
    assert not list((machine.root / "tmp").iterdir())


class TestCache:
    @pytest.fixture(autouse=True)
    def _toolkit(self, machine):
        self.folder = machine.add_toolkit()
        self.log = machine.write("compiles", "")
        self.cache = machine.root / "home/.cache/gpuarch"
        machine.env["FAKE_NVRTC_LOG"] = str(self.log)

    def compiles(self, machine, *arguments, **env):
        self.log.write_text("")
        assert verified(machine.run(*H100, *arguments, **env).expect(0)) == {"compiled"}
        return bool(self.log.read_text())

    def test_every_input_is_in_the_key(self, machine):
        assert [self.compiles(machine), self.compiles(machine)] == [True, False]
        assert self.compiles(machine, "--require", "tma")
        assert self.compiles(machine, "--ptx", "none")
        assert self.compiles(machine, NVCC_APPEND_FLAGS="-O2")
        assert not self.compiles(machine)

    @pytest.mark.parametrize("name", ["bin/nvcc", "lib64/libnvrtc.so.13"])
    def test_a_file_replaced_in_place_with_its_date_kept(self, machine, name):
        self.compiles(machine)
        path = self.folder / name
        before = path.stat()
        path.write_bytes(path.read_bytes())
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert self.compiles(machine)

    def test_a_wrapper_that_now_runs_another_release(self, machine):
        self.compiles(machine)
        (self.folder / "bin/release").write_text("13.1\n")
        assert machine.run(*H100).json["toolkit"]["version"] == "13.1"

    @pytest.mark.parametrize(
        "damage",
        [
            lambda old: old[: len(old) // 2],
            lambda old: old.replace(b"sm_90", b"sm_91"),
            lambda _: b"",
        ],
    )
    def test_damaged_entries(self, machine, damage):
        self.compiles(machine)
        for entry in self.cache.iterdir():
            entry.write_bytes(damage(entry.read_bytes()))
        assert [self.compiles(machine), self.compiles(machine)] == [True, False]

    @pytest.mark.parametrize("home", ["/proc/none", "/dev/null", ""])
    def test_a_home_that_cannot_be_written(self, machine, home):
        assert self.compiles(machine, HOME=home)
        assert machine.run(*H100, HOME=home).stderr == ""

    def test_a_full_disk(self, machine):
        del machine.env["FAKE_NVRTC_LOG"]
        result = machine.shell(
            "ulimit -f 0; exec gpuarch -g H100 --driver 580 -f torch --torch 2.8"
        )
        assert (result.status, result.out, result.stderr) == (0, "9.0+PTX", "")
        assert not list(self.cache.iterdir())

    def test_64_runs_at_once(self, machine):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        runs = [machine.start(GPUARCH, *H100, **pipes) for _ in range(64)]
        answers = {(run.communicate()[0].decode(), run.returncode) for run in runs}
        assert answers == {(machine.run(*H100).stdout, 0)}
        assert len(list(self.cache.iterdir())) == 2


class TestTorch:
    def test_the_installed_release_narrows_the_plan(self, machine):
        machine.add_torch("1.6.0+cu110", "11.0")
        plan = ["-g", "3090", "--cuda", "11.1", "-f", "torch"]
        assert machine.run(*plan).out == "8.0+PTX"
        assert machine.run(*plan, "--torch", "1.7").out == "8.6+PTX"
        assert machine.run(*plan, "--python", "venv", VIRTUAL_ENV="").out == "8.0+PTX"
        assert machine.run(*plan[:4], "-f", "cudaarchs").out == "86"
        machine.run(*plan, "--python", "gone/python").expect(2, "no interpreter")

    def test_the_interpreter_is_asked_without_importing_torch(self, machine):
        package = machine.add_torch("2.4.0", "12.1")
        (package / "__init__.py").write_text("raise SystemExit('imported')")
        python = os.path.realpath(sys.executable)
        plan = ["-g", "B200", "--cuda", "12.8", "-f", "torch", "--python", python]
        assert machine.run(*plan, PYTHONPATH=package.parent).expect(0).out == "9.0+PTX"

    def test_mismatches_are_said(self, machine):
        plan = ["-g", "H100", "--cuda", "13.0", "-f", "torch"]
        machine.run(*plan).expect(0, "found no PyTorch")
        machine.add_torch("2.8.0", "12.8")
        machine.run(*plan).expect(0, "warning: PyTorch 2.8.0 was built with CUDA 12.8")
        machine.add_torch("2.8.0+cpu", None)
        machine.run(*plan).expect(0, "built without CUDA")
        machine.add_torch("1.5.1", "10.2")
        assert machine.run(*plan).expect(0).out == "7.5+PTX"
        machine.run(*plan, "--ptx", "none").expect(1, "H100 (9.0) is not served")
