"""A program that compiles at run time, with an NVRTC that is newer than the driver."""

import re
import shutil

import pytest
from machine import real_nvcc, tool

SOURCE = r"""
#include <cuda.h>
#include <nvrtc.h>
#include <stdio.h>

static char code[1 << 20];

int main(int count, char **arguments) {
    CUcontext context;
    CUmodule module;
    nvrtcProgram program;
    if (cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context))
        return 1;
    nvrtcCreateProgram(&program, "__global__ void k(int *p) { *p = 1; }", "k.cu", 0, NULL, NULL);
    if (nvrtcCompileProgram(program, count - 1, (const char **)arguments + 1))
        return 2;
    TAKE(program, code);
    printf("%d\n", cuModuleLoadData(&module, code));
    return 0;
}
"""
PTX_TOO_NEW = "222"


def bundle(machine, toolkit, call):
    """A folder with the program and the toolkit's NVRTC, as an application ships them."""
    own = real_nvcc().parents[1]
    (nvrtc,) = toolkit.glob("lib*/libnvrtc.so.13")
    folder = machine.write("app/program", "").parent
    for library in (nvrtc, next(nvrtc.parent.glob("libnvrtc-builtins.so.13.?"))):
        shutil.copy(library, folder)
    flags = [f"-DTAKE={call}", f"-I{own}/include", f"-L{own}/lib64/stubs", "-lcuda"]
    linking = [folder / nvrtc.name, "-Wl,--disable-new-dtags,-rpath,$ORIGIN"]
    source = machine.write("program.c", SOURCE)
    machine.call("cc", source, "-o", "app/program", *flags, *linking).expect(0)


@pytest.fixture
def newer_toolkit(gpu):
    if int(re.match(r"\d+", gpu["driver"])[0]) >= 595:
        pytest.skip("needs a GPU whose driver is older than CUDA 13.2")
    return tool("cuda-13.2")


def test_ptx_from_a_newer_nvrtc_fails_as_check_says(machine, gpu, newer_toolkit):
    bundle(machine, newer_toolkit, "nvrtcGetPTX")
    assert machine.call("app/program", f"-arch=compute_{gpu['number']}").out == PTX_TOO_NEW
    machine.run("check", "app").expect(1, "with NVRTC 13.2, and so fails", "(222)")


def test_its_cubins_load_as_check_says(machine, gpu, newer_toolkit):
    bundle(machine, newer_toolkit, "nvrtcGetCUBIN")
    assert machine.call("app/program", f"-arch=sm_{gpu['number']}").out == "0"
    machine.run("check", "--strict", "app").expect(0)


def test_ptx_from_the_nvrtc_of_this_machine_loads_as_check_says(machine, gpu):
    bundle(machine, real_nvcc().parents[1], "nvrtcGetPTX")
    loads = machine.call("app/program", f"-arch=compute_{gpu['number']}").expect(0).out == "0"
    machine.run("check", "--strict", "app").expect(0 if loads else 1)
