"""`slim` when it is killed, and when it lacks the right to replace a file."""

import itertools
import os
import signal

import fatbins
import pytest
from machine import GPUARCH, program
from slimming import held, large_container, record_line

LIBRARY = fatbins.program(large_container("sm_80 sm_90"))
SLIM = [GPUARCH, "slim", "-g", "H100", "--driver", "580", "site"]


@pytest.mark.parametrize("call", ["pwrite64", "fsync", "linkat", "/^rename"])
def test_a_kill_at_any_step_leaves_a_whole_file_and_a_true_record(machine, call):
    library = machine.write("site/demo/a.so", LIBRARY)
    machine.call(*SLIM).expect(0)
    slimmed = library.read_bytes()
    for step in itertools.count(1):
        library.write_bytes(LIBRARY)
        record = machine.write("site/demo-1.dist-info/RECORD", record_line("demo/a.so", LIBRARY))
        kill = ["-o", "../calls", "-e", f"inject={call}:signal=KILL:when={step}"]
        status = machine.call(program("strace"), *kill, *SLIM).status
        left = library.read_bytes()
        assert left in (LIBRARY, slimmed)
        assert record.read_bytes().decode() in (record_line("demo/a.so", left), "demo/a.so,,\r\n")
        if status != -signal.SIGKILL:
            break
        machine.call(*SLIM).expect(0)
        assert library.read_bytes() == slimmed
    assert (status, left) == (0, slimmed)
    assert step > 1


def slim_as_a_user(machine):
    """Without these capabilities, root has only the rights of a file's owner."""
    if os.geteuid() != 0:
        return machine.call(*SLIM)
    rights = "-dac_override,-dac_read_search,-chown,-fowner,-fsetid"
    return machine.call(program("setpriv"), f"--bounding-set={rights}", *SLIM)


def test_a_user_slims_a_read_only_file(machine):
    library = machine.write("site/a.so", LIBRARY)
    os.setxattr(library, "user.origin", b"a test")
    library.chmod(0o444)
    slim_as_a_user(machine).expect(0)
    assert held(library.read_bytes()) == ["sm_90"]
    assert os.getxattr(library, "user.origin") == b"a test"


@pytest.mark.parametrize("locked", ["site/demo", "site/demo-1.dist-info"])
def test_a_folder_that_may_not_be_written(machine, locked):
    library = machine.write("site/demo/a.so", LIBRARY)
    line = record_line("demo/a.so", LIBRARY).encode()
    record = machine.write("site/demo-1.dist-info/RECORD", line)
    (machine.work / locked).chmod(0o555)
    slim_as_a_user(machine).expect(3, "left as it is", "Permission denied")
    assert (library.read_bytes(), record.read_bytes()) == (LIBRARY, line)
    assert os.listdir(library.parent) == ["a.so"]
