"""Each kernel that `check` calls empty, trapping or absent is launched, and so are the others."""

import sys

import pytest
from fatbins import container_of
from guarded_kernels import FLAWS, SOURCE, flaws_of
from machine import FIXTURES, REPOSITORY
from projects import KERNEL, gencode

NAMES = "works may_trap empty static_empty traps complains asserts absent".split()
NAMES += "prints waits traps_late asserts_late".split()
# The last line that the program prints, and what that says about the kernel.
OBSERVED = {
    "1": None,
    "0": "empty",
    "cudaErrorLaunchFailure": "traps",
    "cudaErrorIllegalInstruction": "traps",
    "cudaErrorAssert": "traps",
    "cudaErrorSymbolNotFound": "absent",
    "cudaErrorInvalidDeviceFunction": "absent",
}


def launch_each(machine):
    last_lines = {name: machine.call("./app", name).out.splitlines()[-1] for name in NAMES}
    return {name: OBSERVED[line] for name, line in last_lines.items() if OBSERVED[line]}


def short_name(demangled):
    return demangled.removeprefix("void ").split("(")[0].split("<")[0]


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("sm", ""),
        ("compute", ""),
        ("sm", "-Xfatbin=-compress-all"),
        ("sm", "-rdc=true"),
        ("sm", "-G"),
    ],
)
def test_kernels_without_their_bodies(machine, gpu, kind, options):
    if int(gpu["number"]) >= 120:
        pytest.skip("needs a GPU below 12.0")
    machine.write("app.cu", SOURCE)
    targets = gencode(f"{kind}_{gpu['number']} sm_120")
    machine.call("nvcc", "-DLOWEST=1200", *targets, *options.split(), "app.cu", "-o", "app").expect(
        0
    )
    predicted = flaws_of(machine, "app", gpu["cc"])
    assert predicted == FLAWS
    assert launch_each(machine) == {short_name(name): flaw for name, flaw in predicted.items()}


def test_kernels_with_their_bodies(machine, gpu):
    machine.write("app.cu", SOURCE)
    targets = gencode(f"sm_75 sm_{gpu['number']}")
    machine.call("nvcc", f"-DLOWEST={gpu['number']}0", *targets, "app.cu", "-o", "app").expect(0)
    assert flaws_of(machine, "app", gpu["cc"]) == launch_each(machine) == {}


@pytest.mark.parametrize("name", ["concatenated.fatbin", "tile.fatbin"])
def test_newer_entries(machine, name):
    path = FIXTURES / "binaries" / name
    assert_agreement(machine, path)


def test_ptx_beside_concatenated_cubins(machine):
    """A driver that does not know the kind of an entry goes on to the next."""
    machine.write("a.cu", KERNEL)
    machine.call("nvcc", "-fatbin", *gencode("compute_75"), "a.cu").expect(0)
    containers = [FIXTURES / "binaries/concatenated.fatbin", machine.work / "a.fatbin"]
    entries = [each.read_bytes()[16:] for each in containers]
    path = machine.write("both.fatbin", container_of(*entries))
    assert assert_agreement(machine, path) == "0"


def assert_agreement(machine, path):
    loader = REPOSITORY / "tests/support/launch_fatbin.py"
    code = machine.call(sys.executable, loader, path, CUDA_MODULE_LOADING="EAGER").expect(0).out
    (file,) = machine.run("check", "-f", "json", path).json["files"]
    assert (file["groups"][0]["cuda_error"] or "(0)").endswith(f"({code})")
    return code
