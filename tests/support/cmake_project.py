"""A small CMake project that uses the module, configured by a real CMake with a real nvcc."""

from pathlib import Path

from machine import REPOSITORY, program, tool
from projects import KERNEL

MODULE = f"-DCMAKE_MODULE_PATH={REPOSITORY}/cmake"
AFTER = "project(demo CUDA)\ninclude(GpuArchDetect)\n"
BEFORE = "include(GpuArchDetect)\nproject(demo CUDA)\n"
BETWEEN = "project(demo NONE)\ninclude(GpuArchDetect)\nenable_language(CUDA)\n"
LIBRARY = "add_library(a STATIC a.cu)\n"
SHOW = (
    'message(STATUS "<${CMAKE_CUDA_ARCHITECTURES}|${TORCH_CUDA_ARCH_LIST}|${GPUARCH_GENCODE}>")\n'
)
INVENTORY = """groups:
  - {gpu: A100, driver: 595, tags: [old]}
  - {gpu: H100, driver: 595}
"""


class Project:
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

    def hide_the_program(self):
        (self.machine.root / "bin/gpuarch").unlink()
        folders = self.machine.env["PATH"].split(":")
        self.machine.env["PATH"] = ":".join(f for f in folders if not Path(f, "gpuarch").exists())
