"""Slims what nvcc built, with cuobjdump and nvcc's linker as the judges."""

import pytest
from machine import tool
from projects import build_program, gencode

TARGETS = "sm_80 sm_90 compute_90"
SLIM = ["slim", "-g", "H100", "--ptx", "none"]


def extracted(machine, path):
    """The contents of each cubin and PTX file that cuobjdump takes out, by target."""
    machine.shell(
        f"rm -rf out; mkdir out; cd out; {tool('inspect/bin/cuobjdump')} -all -xelf all "
        f"-xptx all ../{path}"
    ).expect(0)
    found = {}
    for file in (machine.work / "out").iterdir():
        found.setdefault(".".join(file.name.split(".")[-2:]), set()).add(file.read_bytes())
    return found


@pytest.mark.parametrize("options", [["-Xfatbin=-compress-all"], ["-rdc=true"]])
def test_cuobjdump_finds_the_same_code_and_no_other(machine, options):
    machine.use_real_tools()
    build_program(machine, TARGETS, TARGETS, TARGETS, *options)
    machine.call("ar", "rc", "libboth.a", "first.o", "second.o").expect(0)
    for name in ("app", "first.o", "libboth.a"):
        before = extracted(machine, name)
        assert set(before) == {"sm_80.cubin", "sm_90.cubin", "sm_90.ptx"}
        machine.run(*SLIM, name).expect(0, "1 of 1")
        assert extracted(machine, name) == {"sm_90.cubin": before["sm_90.cubin"]}

    machine.call("nvcc", "libboth.a", "-o", "again", *gencode("sm_90"), *options).expect(0)
    machine.run("check", "-g", "H100", "again").expect(0, "native")
    machine.run("check", "-g", "A100", "again").expect(1, "slimmed")
