"""-o replaces a file, but never one that is read, or one that a descriptor leads to."""

import pytest
from fatbins import program

FLAGS = "gpuarch -q --cuda 13.0 -f cudaarchs"
INVENTORY = "groups: [{gpu: A100}]\n"


@pytest.mark.parametrize(
    "redirection",
    [
        "-o /dev/stdout >>job.log",
        "-o /dev/stderr 2>>job.log",
        "-o /dev/fd/7 7>>job.log",
        "-o /proc/self/fd/7 7>>job.log",
        "-o job.log >>job.log",
    ],
)
def test_a_log_behind_a_descriptor_is_added_to(machine, redirection):
    log = machine.write("job.log", "earlier\n")
    machine.shell(f"{FLAGS} -g A100 {redirection}").expect(0)
    assert log.read_text() == "earlier\n80\n"


def test_what_follows_on_the_descriptor_comes_after(machine):
    machine.shell(f"{{ echo first; {FLAGS} -g A100 -o /dev/stdout; echo last; }} >job.log")
    assert (machine.work / "job.log").read_text() == "first\n80\nlast\n"


@pytest.mark.parametrize(
    "line",
    [
        f"{FLAGS} -o gpuarch.yaml",
        f"{FLAGS} -i gpuarch.yaml -o ./gpuarch.yaml",
        f"{FLAGS} -i gpuarch.yaml -o link.yaml",
        f"{FLAGS} -i - -o gpuarch.yaml <gpuarch.yaml",
        f"GPUARCH_INVENTORY=link.yaml {FLAGS} -o gpuarch.yaml",
        "gpuarch explain --cuda 13.0 -o gpuarch.yaml",
        "gpuarch doctor -o gpuarch.yaml",
        "gpuarch check app -o app",
        "gpuarch --kernel k.cu -o k.cu",
    ],
)
def test_an_input_is_never_replaced(machine, line):
    machine.add_toolkit()
    inputs = {
        "gpuarch.yaml": INVENTORY.encode(),
        "app": program("sm_80"),
        "k.cu": b"// empty\n",
    }
    for name, contents in inputs.items():
        machine.write(name, contents)
    (machine.work / "link.yaml").symlink_to("gpuarch.yaml")
    machine.shell(line).expect(2, "which is also read")
    assert {name: (machine.work / name).read_bytes() for name in inputs} == inputs
