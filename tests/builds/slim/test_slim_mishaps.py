"""`slim` when it is killed, when it is not alone, and when it may not replace a file."""

import itertools
import os
import random
import signal
import subprocess

import fatbins
import pytest
from machine import GPUARCH, program, wait_for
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
        assert record.read_bytes().decode() == record_line("demo/a.so", slimmed)
        assert list(machine.work.rglob(".gpuarch*")) == []
    assert (status, left) == (0, slimmed)
    assert step > 1


def under_strace(*injections):
    options = [word for each in injections for word in ("-e", f"inject={each}")]
    return [program("strace"), "-o", "/dev/null", *options, *SLIM]


def install_file(machine, name, contents):
    """As an installer does it: a new file is renamed over the old one."""
    machine.write("incoming", contents).replace(machine.work / name)


def test_a_file_that_is_replaced_during_the_flush_is_not_overwritten(machine):
    library = machine.write("site/a.so", LIBRARY)
    newer = fatbins.program(large_container("sm_90"))
    calls = machine.root / "calls"
    pause = ["-o", calls, "-e", "trace=fsync", "-e", "inject=fsync:signal=STOP:when=1"]
    run = machine.start(program("strace"), *pause, *SLIM, stdout=subprocess.DEVNULL)
    wait_for(lambda: calls.exists() and "stopped by" in calls.read_text())
    install_file(machine, "site/a.so", newer)
    for process in machine.processes():
        os.kill(int(process), signal.SIGCONT)
    assert run.wait() == 0
    assert library.read_bytes() == newer


def random_mishap(dice):
    call = dice.choice(["pwrite64", "fsync", "linkat", "/^rename", "flock"])
    effect = dice.choice(["signal=KILL", "signal=KILL", "delay_enter=20000", "delay_exit=20000"])
    return f"{call}:{effect}:when={dice.randint(1, 8)}"


@pytest.mark.parametrize("seed", range(int(os.environ.get("GPUARCH_TEST_SEEDS", "12"))))
def test_runs_at_once_with_kills_and_files_that_change(machine, seed):
    dice = random.Random(seed)
    names = [f"demo/{n}.so" for n in range(4)]
    machine.write("site/a.so", LIBRARY)
    machine.call(*SLIM).expect(0)
    slimmed = (machine.work / "site/a.so").read_bytes()
    files = [machine.write(f"site/{name}", LIBRARY) for name in names]
    os.link(files[0], machine.work / "site/demo/link.so")
    names.append("demo/link.so")
    lines = "".join(record_line(name, LIBRARY) for name in names)
    record = machine.write("site/demo-1.dist-info/RECORD", lines)

    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    runs = [machine.start(*under_strace(random_mishap(dice)), **quiet) for _ in range(3)]
    newest = machine.write("site/rebuilt.so", LIBRARY).read_bytes()
    for _ in range(dice.randint(1, 4)):
        # Each version has nothing to drop, and so must stay exactly as it was written.
        newest = fatbins.program(large_container("sm_90")) + dice.randbytes(8)
        machine.call("sleep", dice.uniform(0, 0.03))
        install_file(machine, "site/rebuilt.so", newest)
    assert {run.wait() for run in runs} <= {0, 3, -signal.SIGKILL}

    def contents(name):
        return (machine.work / "site" / name).read_bytes()

    assert contents("rebuilt.so") == newest
    rows = record.read_bytes().decode().splitlines(keepends=True)
    for name, row in zip(names, rows, strict=True):
        assert contents(name) in (LIBRARY, slimmed)
        assert row in (record_line(name, contents(name)), f"{name},,\r\n")
    machine.call(*SLIM).expect(0)
    assert record.read_bytes().decode() == "".join(record_line(name, slimmed) for name in names)
    assert [contents(name) for name in names] == [slimmed] * len(names)
    assert list(machine.work.rglob(".gpuarch*")) == []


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


def test_a_hard_link_in_a_folder_that_may_not_be_written(machine):
    library = machine.write("site/a/k.so", LIBRARY)
    link = machine.work / "site/b/k.so"
    link.parent.mkdir()
    os.link(library, link)
    link.parent.chmod(0o555)
    slim_as_a_user(machine).expect(3, "left as it is", "Permission denied")
    assert (library.read_bytes(), library.samefile(link)) == (LIBRARY, True)
    assert os.listdir(library.parent) == ["k.so"]


def test_a_hard_link_that_cannot_be_renamed_is_told_truly(machine):
    library = machine.write("site/a.so", LIBRARY)
    os.link(library, machine.work / "site/b.so")
    result = machine.call(*under_strace("/^rename:error=EBUSY:when=2"))
    result.expect(3, "slimmed, but", "b.so keeps the old content")
    assert held(library.read_bytes()) == ["sm_90"]
