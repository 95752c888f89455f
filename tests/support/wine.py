"""Runs gpuarch.exe under Wine, with the interface of the Linux machine."""

import os
import shutil
import subprocess
from pathlib import Path

from machine import CUDA_13_TARGETS, GPUARCH, REPOSITORY, Machine

# scripts/test-windows fills this folder.
WINDOWS_TOOLS = Path(os.environ.get("GPUARCH_WINDOWS_TOOLS", REPOSITORY / "build-windows/tools"))
PREFIX = WINDOWS_TOOLS / "wine"
DRIVE_C = PREFIX / "drive_c"
SYSTEM32 = DRIVE_C / "windows/system32"
REAL_TOOLKIT = WINDOWS_TOOLS / "site-packages/nvidia/cu13"
# Debian's `wine` is a script, which needs programs that a test's PATH lacks.
WINE = shutil.which("wine64", path="/usr/lib/wine") or shutil.which("wine")
DLL_NAMES = {
    "nvml": "nvml.dll",
    "cuda": "nvcuda.dll",
    "cudart": "cudart64_13.dll",
    "nvrtc": "nvrtc64_130_0.dll",
}


def windows_path(path):
    if Path(path).is_relative_to(DRIVE_C):
        return "C:\\" + str(Path(path).relative_to(DRIVE_C)).replace("/", "\\")
    return "Z:" + str(path).replace("/", "\\")


def user_folder(relative):
    (user,) = [path for path in (DRIVE_C / "users").iterdir() if path.name != "Public"]
    return (user / relative).relative_to(DRIVE_C)


class WindowsStandIns:
    def __init__(self, folder):
        self.folder = folder

    def build(self, source, name, flags):
        path = self.folder / name
        if not path.exists():
            command = ["x86_64-w64-mingw32-gcc", "-Wall", "-Werror", f"-I{REPOSITORY}/src"]
            subprocess.run([*command, *flags, REPOSITORY / source, "-o", path], check=True)
        return path

    def library(self, name, lacking=False):
        flags = ["-shared"] + ["-DLACKING"] * lacking
        return self.build(f"tests/standins/{name}.c", f"{name}-{lacking}.dll", flags)

    def nvcc(self):
        return self.build("tests/windows/nvcc.c", "nvcc.exe", ["-municode"])

    def cl(self):
        return self.build("tests/windows/cl.c", "cl.exe", [])


class WindowsMachine(Machine):
    """All tests share one Wine prefix, so they run one at a time and remove what they put in it."""

    def __init__(self, root, stand_ins):
        super().__init__(root, stand_ins)
        self.installed = []
        self.env.update(
            WINEPREFIX=str(PREFIX),
            WINEDEBUG="-all",
            WINEDLLOVERRIDES="winedbg.exe=d",
            WINETEMP=windows_path(root / "tmp"),
            WINETMP=windows_path(root / "tmp"),
            LC_ALL="C.UTF-8",
            GPUARCH_CACHE_DIR=windows_path(root / "home/.cache/gpuarch"),
        )
        del self.env["GPUARCH_SYSROOT"]
        # Wine finds its server through these.
        del self.env["TMPDIR"]
        for name in ("TMPDIR", "XDG_RUNTIME_DIR"):
            if name in os.environ:
                self.env[name] = os.environ[name]

    def on_drive_c(self, relative):
        """A path in the prefix, which is removed after the test."""
        path = DRIVE_C / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        self.installed.append(path)
        return path

    def clean_prefix(self):
        for path in self.installed:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)

    def install(self, name, folder, lacking=False):
        if folder == self.root / "driver":
            path = self.on_drive_c(f"windows/system32/{DLL_NAMES[name]}")
        else:
            folder.mkdir(parents=True, exist_ok=True)
            path = folder / DLL_NAMES[name]
        shutil.copy(self.stand_ins.library(name, lacking), path)
        return path

    def add_toolkit(self, release="13.0", targets=CUDA_13_TARGETS, name="cuda", on_path=True):
        folder = self.root / name
        (folder / "bin").mkdir(parents=True, exist_ok=True)
        shutil.copy(self.stand_ins.nvcc(), folder / "bin")
        (folder / "bin/nvcc.profile").touch()
        (folder / "bin/release").write_text(release + "\n")
        (folder / "bin/targets").write_text("".join(f"sm_{t}\n" for t in targets.split()))
        if release.startswith("13."):
            self.install("nvrtc", folder / "bin/x64")
            self.install("cudart", folder / "bin/x64")
        if on_path:
            self.put_on_path(folder / "bin")
        return folder

    def add_torch(self, version, cuda):
        text = f"__version__ = '{version}'\r\ncuda: Optional[str] = {cuda!r}\r\n"
        self.env["VIRTUAL_ENV"] = windows_path(self.work / "venv")
        return self.write("venv/Lib/site-packages/torch/version.py", text).parent

    def put_on_path(self, folder):
        self.env["PATH"] = f"{folder}:{self.env['PATH']}"

    def use_real_tools(self, nvcc=None):
        self.nvcc = nvcc or REAL_TOOLKIT / "bin/nvcc.exe"
        self.put_on_path(self.nvcc.parent)
        return self

    def add_host_compiler(self):
        """nvcc wants cl.exe in the tree of a Visual Studio whose prompt has been set up."""
        studio = self.root / "studio/VC"
        folder = studio / "Tools/MSVC/14.40.33807/bin/Hostx64/x64"
        folder.mkdir(parents=True)
        shutil.copy(self.stand_ins.cl(), folder)
        (studio / "Auxiliary/Build").mkdir(parents=True)
        for name in ("vcvarsall.bat", "vcvars64.bat"):
            (studio / "Auxiliary/Build" / name).touch()
        self.env["VSCMD_VER"] = "17.10.0"
        self.put_on_path(folder)

    def under_wine(self, command):
        self.env["WINEPATH"] = ";".join(map(windows_path, self.env["PATH"].split(":")))
        if str(command[0]).endswith(".exe"):
            return [WINE, *command]
        return command

    def start(self, *command, **options):
        return super().start(*self.under_wine(command), **options)

    def call(self, *command, **options):
        return super().call(*self.under_wine(command), **options)

    def batch(self, *lines, **options):
        """Runs the lines as a batch file of cmd, in which `gpuarch` is on PATH."""
        self.write("lines.bat", "".join(f"{line}\r\n" for line in ("@echo off", *lines)))
        self.put_on_path(Path(GPUARCH).parent)
        return self.call("cmd.exe", "/c", "lines.bat", **options)
