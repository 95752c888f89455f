"""A small CMake project that uses the module, configured by a real CMake with a real nvcc."""

import shutil
from pathlib import Path

from machine import REPOSITORY, program, tool
from projects import KERNEL

MODULE = f"-DCMAKE_MODULE_PATH={REPOSITORY}/cmake"
AFTER = "project(demo CUDA)\ninclude(GpuArchDetect)\n"
BEFORE = "include(GpuArchDetect)\nproject(demo CUDA)\n"
BETWEEN = "project(demo NONE)\ninclude(GpuArchDetect)\nenable_language(CUDA)\n"
BARE = "project(demo NONE)\ninclude(GpuArchDetect)\n"
LIBRARY = "add_library(a STATIC a.cu)\n"
SHOW = (
    'message(STATUS "<${CMAKE_CUDA_ARCHITECTURES}|${TORCH_CUDA_ARCH_LIST}|${GPUARCH_GENCODE}>")\n'
)
INVENTORY = """groups:
  - {gpu: A100, driver: 595, tags: [old]}
  - {gpu: H100, driver: 595}
"""


def copy_source(destination):
    """What a copy of gpuarch in a user's tree needs."""
    for name in ("cmake", "data", "kernels", "src"):
        shutil.copytree(REPOSITORY / name, destination / name)
    for name in ("CMakeLists.txt", "VERSION"):
        shutil.copy(REPOSITORY / name, destination)


def hide_the_program(machine):
    (machine.root / "bin/gpuarch").unlink()
    folders = machine.env["PATH"].split(":")
    machine.env["PATH"] = ":".join(f for f in folders if not Path(f, "gpuarch").exists())


class Project:
    # For each CMake, a build folder in which it has examined the CUDA compiler.
    examined = {}

    def __init__(self, machine, version="system", generator="Ninja"):
        program("ninja")
        self.machine = machine.use_real_tools()
        self.cmake = program("cmake") if version == "system" else tool(f"cmake-{version}/bin/cmake")
        self.generator = generator
        self.source = machine.write("my project/a.cu", KERNEL).parent
        self.binary = machine.work / "my build"
        self.write("gpuarch.yaml", INVENTORY)

    def write(self, name, text):
        self.machine.write(self.source / name, text)

    def skip_compiler_detection(self):
        """Starts the build folder with what CMake found out about nvcc in an earlier test."""
        if self.cmake not in self.examined:
            start = "cmake_minimum_required(VERSION 3.18)\nproject(demo CUDA)\n"
            folder = self.machine.write("examined/CMakeLists.txt", start).parent
            self.machine.call(self.cmake, "-S", folder, "-B", folder, "-G", "Ninja").expect(0)
            (compiler,) = folder.glob("CMakeFiles/*/CMakeCUDACompiler.cmake")
            self.examined[self.cmake] = compiler.parent
        found = self.examined[self.cmake]
        shutil.copytree(found, self.binary / "CMakeFiles" / found.name)
        tools = "".join(f"CMAKE_{t.upper()}:FILEPATH={program(t)}\n" for t in ("ar", "ranlib"))
        default = "//CUDA architectures\nCMAKE_CUDA_ARCHITECTURES:STRING=75\n"
        cache = f"CMAKE_PLATFORM_INFO_INITIALIZED:INTERNAL=1\n{tools}{default}"
        (self.binary / "CMakeCache.txt").write_text(cache)
        return self

    def configure(self, body=None, *options, **env):
        if body:
            self.write("CMakeLists.txt", f"cmake_minimum_required(VERSION 3.18)\n{body}{SHOW}")
        folders = ["-S", self.source, "-B", self.binary, "-G", self.generator]
        return self.machine.call(self.cmake, *folders, *options, **env)

    def build(self):
        return self.machine.call(self.cmake, "--build", self.binary)

    def built(self, name="liba.a"):
        self.build().expect(0)
        return self.machine.held_by(self.binary / name)

    def drop_the_fleet(self):
        (self.source / "gpuarch.yaml").unlink()
        return self
