"""`gpuarch check` against what the driver of this machine really does."""

import os
import sys
from pathlib import Path

import pytest
from machine import REPOSITORY, TOOLS
from projects import KERNEL, PROGRAMS, build_program, gencode, write_program

CONTENTS = (
    "sm_80|sm_89|sm_90|sm_90a|sm_100|sm_100f|sm_120|"
    "compute_75|compute_90|compute_90a|compute_120|sm_80 sm_120 compute_120"
)


def predicted(machine, *paths):
    files = machine.run("check", "-f", "json", *paths).json["files"]
    return [file["groups"][0] for file in files]


def test_fat_binaries(machine):
    """Also takes those in the folder $GPUARCH_TEST_FATBINS, such as ones from other toolkits."""
    machine.write("a.cu", KERNEL)
    paths = []
    for nvcc in [machine.nvcc, *TOOLS.glob("cuda-*/bin/nvcc")]:
        for targets in CONTENTS.split("|"):
            path = f"{len(paths)}.fatbin"
            if machine.call(nvcc, "-fatbin", "a.cu", "-o", path, *gencode(targets)).status == 0:
                paths.append(path)
    if "GPUARCH_TEST_FATBINS" in os.environ:
        paths += sorted(Path(os.environ["GPUARCH_TEST_FATBINS"]).resolve().glob("*.fatbin"))
    loader = REPOSITORY / "tests/support/launch_fatbin.py"
    codes = (
        machine.call(sys.executable, loader, *paths, CUDA_MODULE_LOADING="EAGER")
        .expect(0)
        .out.split()
    )
    errors = [
        (group["cuda_error"] or "(0)").split("(")[-1][:-1] for group in predicted(machine, *paths)
    ]
    assert dict(zip(paths, errors)) == dict(zip(paths, codes))
    assert len(codes) == len(paths) >= 8
    print(f"agreed on {len(paths)} fat binaries")


@pytest.mark.parametrize(("first", "second", "link", "options"), [row[:4] for row in PROGRAMS])
def test_whole_programs(machine, first, second, link, options):
    build_program(machine, first, second, link, *options.split())
    lines = machine.call("./app").out.split()
    ran = [line.isdigit() for line in lines]
    actual = "runs" if all(ran) else "partial" if any(ran) else "fails"
    verdict = predicted(machine, "app")[0]["verdict"]
    assert len(lines) == 2
    assert (verdict if verdict in ("partial", "fails") else "runs") == actual, lines


def test_the_driver_takes_an_empty_link_before_the_pieces(machine, gpu):
    """`check` counts on this where an 8.6 GPU meets sm_86 objects that were linked for sm_80.
    Other GPUs have no such neighbour, so the objects are built again after the link."""
    own = gencode(f"sm_{gpu['number']}")
    other = gencode("sm_75" if gpu["number"] != "75" else "sm_80")
    write_program(machine)
    compile_both = ["nvcc", "-rdc=true", "-c", "first.cu", "second.cu"]
    machine.call(*compile_both, *other).expect(0)
    machine.call("nvcc", "-dlink", "first.o", "second.o", "-o", "link.o", *own).expect(0)
    machine.call(*compile_both, *own).expect(0)
    objects = ["first.o", "second.o", "link.o"]
    machine.call("nvcc", "--no-device-link", *objects, "-o", "app").expect(0)
    assert machine.call("./app").out.split() == ["cudaErrorSymbolNotFound"] * 2
