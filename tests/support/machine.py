"""Runs the built gpuarch in a folder and an environment of its own."""

import functools
import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
GPUARCH = os.path.abspath(os.environ.get("GPUARCH", REPOSITORY / "build/gpuarch"))
FIXTURES = REPOSITORY / "tests/fixtures"
TOOLS = Path(os.environ.get("GPUARCH_TEST_TOOLS", REPOSITORY / "build-tools"))
CUDA_13_TARGETS = "75 80 86 87 89 90 90a 100 100a 100f 110 103 103a 103f 120 120a 120f 121"
SONAMES = {
    "nvml": "libnvidia-ml.so.1",
    "cuda": "libcuda.so.1",
    "cudart": "libcudart.so.13",
    "nvrtc": "libnvrtc.so.13",
}
SYSTEM_PROGRAMS = "sh sleep yes grep sed env cat true false printf"


def program(name):
    return shutil.which(name) or pytest.skip(f"needs {name}")


def tool(relative):
    """A path under the folder that scripts/install-test-tools fills."""
    path = TOOLS / relative
    if not path.exists():
        pytest.skip(f"needs {relative}: run scripts/install-test-tools")
    return path


@functools.cache
def real_nvcc():
    """The nvcc inside a CUDA 13 toolkit. The one on PATH may be a script that starts it."""
    found = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
    if not found or "release 13." not in subprocess.getoutput(f"'{found}' --version"):
        return tool("cuda-13.2/bin/nvcc")
    steps = subprocess.getoutput(f"'{found}' --dryrun -E -x cu /dev/null")
    return Path(re.search(r"^#\$ _HERE_=(.*)$", steps, re.MULTILINE)[1], "nvcc")


class StandIns:
    def __init__(self, folder):
        self.folder = folder

    def library(self, name, lacking=False):
        path = self.folder / f"{name}-{lacking}.so"
        if not path.exists():
            compiler = os.environ.get("GPUARCH_TEST_CC", "cc")
            source = REPOSITORY / f"tests/standins/{name}.c"
            flags = ["-shared", "-fPIC", "-Wall", "-Werror", f"-I{REPOSITORY}/src"]
            flags += ["-DLACKING"] * lacking
            subprocess.run([compiler, *flags, source, "-o", path], check=True)
        return path


class Result:
    def __init__(self, process):
        self.status = process.returncode
        self.stdout = process.stdout.decode(errors="replace")
        self.stderr = process.stderr.decode(errors="replace")
        self.out = self.stdout.strip()
        # Everything that was said, with wrapped lines joined.
        self.said = " ".join((self.stdout + self.stderr).split())

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def codes(self):
        return [entry["code"] for entry in self.json["diagnostics"]]

    def expect(self, status, *phrases):
        assert self.status == status, self.stdout + self.stderr
        for phrase in phrases:
            assert phrase in self.said
        return self


class Machine:
    def __init__(self, root, stand_ins):
        self.root = root
        self.stand_ins = stand_ins
        self.work = root / "work"
        for name in ("work", "bin", "driver", "sysroot", "home", "tmp"):
            (root / name).mkdir()
        for name in SYSTEM_PROGRAMS.split():
            (root / "bin" / name).symlink_to(shutil.which(name))
        (root / "bin/gpuarch").symlink_to(GPUARCH)
        self.env = {
            "PATH": str(root / "bin"),
            "HOME": str(root / "home"),
            "TMPDIR": str(root / "tmp"),
            "GPUARCH_SYSROOT": str(root / "sysroot"),
            "LD_LIBRARY_PATH": str(root / "driver"),
            "TEST_MACHINE": str(root),
        }
        # So that a real driver, if there is one, stays out of sight.
        for name in ("nvml", "cuda"):
            (root / "driver" / SONAMES[name]).write_text("not a library")

    def holds(self, path):
        return path.resolve().is_relative_to(self.root.resolve())

    def write(self, name, contents, executable=False):
        path = self.work / name
        assert self.holds(path.parent), f"{name} lies outside the test's folder"
        path.parent.mkdir(parents=True, exist_ok=True)
        # The programs in bin/ are links to the system's own, which must never be written over.
        if not self.holds(path):
            path.unlink()
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        if executable:
            path.chmod(0o755)
        return path

    def install(self, name, folder, lacking=False):
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(self.stand_ins.library(name, lacking), folder / SONAMES[name])

    def add_gpus(self, *cards, libraries=("nvml", "cuda")):
        self.env["FAKE_GPUS"] = ";".join(cards)
        for name in libraries:
            self.install(name, self.root / "driver")

    def add_pci_device(self, address, device, kind="0x030200", vendor="0x10de"):
        for name, value in {"vendor": vendor, "device": device, "class": kind}.items():
            self.write(f"../sysroot/sys/bus/pci/devices/{address}/{name}", value + "\n")

    def add_toolkit(self, release="13.0", targets=CUDA_13_TARGETS, name="cuda", on_path=True):
        folder = self.root / name
        (folder / "bin").mkdir(parents=True, exist_ok=True)
        shutil.copy(REPOSITORY / "tests/standins/nvcc", folder / "bin")
        (folder / "bin/release").write_text(release + "\n")
        (folder / "bin/targets").write_text("".join(f"sm_{t}\n" for t in targets.split()))
        if release.startswith("13."):
            self.install("nvrtc", folder / "lib64")
            self.install("cudart", folder / "lib64")
        if on_path:
            self.env["PATH"] = f"{folder}/bin:{self.env['PATH']}"
        return folder

    def add_torch(self, version, cuda):
        text = f"__version__ = '{version}'\ncuda: Optional[str] = {cuda!r}\n"
        self.env["VIRTUAL_ENV"] = str(self.work / "venv")
        return self.write("venv/lib/python3.11/site-packages/torch/version.py", text).parent

    def use_real_tools(self, nvcc=None):
        self.nvcc = nvcc or real_nvcc()
        self.env["PATH"] = f"{self.nvcc.parent}:{self.root}/bin:{os.environ['PATH']}"
        return self

    def use_real_driver(self):
        del self.env["GPUARCH_SYSROOT"]
        self.env["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH", "")
        return self

    def start(self, *command, **options):
        return subprocess.Popen([str(w) for w in command], cwd=self.work, env=self.env, **options)

    def call(self, *command, stdin=b"", **env):
        process = subprocess.run(
            [str(word) for word in command],
            cwd=self.work,
            env={**self.env, **{name: str(value) for name, value in env.items()}},
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            capture_output=True,
            timeout=600,
            check=False,
        )
        return Result(process)

    def run(self, *arguments, **options):
        return self.call(GPUARCH, *arguments, **options)

    def shell(self, script, **options):
        return self.call("sh", "-ec", script, **options)

    def held_by(self, path):
        """The targets in a built file, as `gpuarch check` reads them."""
        (file,) = self.run("check", "-g", "H100", "-f", "json", path).json["files"]
        return " ".join(file["targets"])

    def processes(self):
        marker = f"TEST_MACHINE={self.root}\0".encode()
        found = []
        for entry in Path("/proc").glob("[0-9]*/environ"):
            try:
                if marker in entry.read_bytes():
                    found.append(entry.parent.name)
            except OSError:
                continue
        return found

    def assert_no_process_left(self):
        wait_for(lambda: not self.processes())


def wait_for(condition):
    for _ in range(1000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("the condition never held")
