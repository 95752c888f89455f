"""Each fault ends at its deadline, with the right status, the old output and no process left."""

import os
import signal
import subprocess

import pytest
from machine import GPUARCH, program, wait_for

PLAN = ["-g", "H100", "--cuda", "13.0"]


@pytest.fixture
def toolkit(machine):
    machine.env["GPUARCH_TIMEOUT"] = "2"
    return machine.add_toolkit()


def assert_fails_cleanly(machine, phrase, *arguments, **env):
    old = machine.write("flags.txt", "old")
    result = machine.run("-o", "flags.txt", *arguments, **env).expect(3, phrase)
    assert (result.stdout, old.read_text()) == ("", "old")
    assert "\033" not in result.stderr
    machine.assert_no_process_left()


FAULTS = {
    "hang": "no answer in 2 s",
    "crash": "crashed (Segmentation fault)",
    "nonsense": "nonsense",
}
LIBRARY_FAULTS = {**FAULTS, "exit": "it ended the process"}


@pytest.mark.parametrize(
    ("fault", "phrase"), {**FAULTS, "nonsense": "does not answer", "flood": "without end"}.items()
)
def test_nvcc(machine, toolkit, fault, phrase):
    assert_fails_cleanly(machine, phrase, "-g", "H100", FAKE_NVCC=fault)


@pytest.mark.parametrize(("fault", "phrase"), LIBRARY_FAULTS.items())
def test_nvml(machine, toolkit, fault, phrase):
    machine.add_gpus("H100|9.0")
    assert_fails_cleanly(machine, phrase, FAKE_NVML=fault, FAKE_CUDART=999)
    stated = machine.run("-g", "A100", "-f", "cudaarchs", FAKE_NVML=fault)
    assert stated.expect(0, "could not be compared", phrase).out == "80"


@pytest.mark.parametrize(("fault", "phrase"), LIBRARY_FAULTS.items())
def test_cudart(machine, toolkit, fault, phrase):
    machine.add_gpus("H100|9.0", libraries=[])
    assert_fails_cleanly(machine, phrase, FAKE_CUDART=fault)


@pytest.mark.parametrize(("fault", "phrase"), LIBRARY_FAULTS.items())
def test_nvrtc(machine, toolkit, fault, phrase):
    assert_fails_cleanly(machine, phrase, "-g", "T4,A100,A10,L4,H100,B200", FAKE_NVRTC=fault)


@pytest.mark.parametrize("fault", ["hang", "crash"])
def test_driver_during_a_launch(machine, toolkit, fault):
    machine.add_gpus("H100|9.0")
    assert_fails_cleanly(machine, FAULTS[fault], "--verify", "run", FAKE_CUDA=fault)


def test_the_runtime_answers_when_nvml_crashes(machine, toolkit):
    machine.add_gpus("H100|9.0")
    assert machine.run("-f", "cudaarchs", FAKE_NVML="crash").expect(0).out == "90"


def test_missing_symbols(machine, toolkit):
    machine.add_gpus("H100|9.0")
    machine.install("cuda", machine.root / "driver", lacking=True)
    assert_fails_cleanly(machine, "lacks the symbol cuLaunchKernel", "--verify", "run")
    machine.install("nvml", machine.root / "driver", lacking=True)
    machine.install("cudart", toolkit / "lib64", lacking=True)
    assert_fails_cleanly(machine, "lacks the symbol nvmlDeviceGetCudaComputeCapability")
    assert_fails_cleanly(machine, "lacks the symbol cudaDeviceGetAttribute")
    machine.install("nvrtc", toolkit / "lib64", lacking=True)
    unverified = machine.run("-g", "H100", FAKE_NVCC="no-host")
    unverified.expect(0, "unverified", "NVRTC lacks the symbol nvrtcCompileProgram")


def test_a_kernel_from_a_slow_pipe_is_waited_for(machine, toolkit):
    script = 'gpuarch -g H100 --kernel <(sleep 0.3; echo "__global__ void kernel() {}")'
    machine.call(program("bash"), "-c", script).expect(0, "sm_90")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_a_probe_leaves_no_process(machine, toolkit, number):
    machine.env.update(FAKE_NVCC="hang", GPUARCH_TIMEOUT="100")
    run = machine.start(
        GPUARCH, "-g", "H100", preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    )
    wait_for(lambda: len(machine.processes()) >= 3)
    run.send_signal(number)
    assert run.wait() == -number
    machine.assert_no_process_left()


def test_a_signal_just_after_a_probe_starts_leaves_no_process(machine, toolkit):
    machine.env.update(FAKE_NVCC="hang", GPUARCH_TIMEOUT="100")
    pause = [program("strace"), "-D", "-o", "/dev/null", "-e", "inject=setpgid:delay_exit=1000000"]
    run = machine.start(*pause, GPUARCH, "-g", "H100")
    wait_for(lambda: len(machine.processes()) >= 4)  # strace, gpuarch, nvcc and its child
    run.terminate()
    assert run.wait() == -signal.SIGTERM
    machine.assert_no_process_left()


def test_a_closed_pipe(machine):
    reader, writer = os.pipe()
    os.close(reader)
    run = machine.start(GPUARCH, *PLAN, stdout=writer, stderr=subprocess.PIPE)
    assert b"Broken pipe" in run.communicate()[1]
    assert run.returncode == 3
    machine.shell("exec gpuarch -g H100 --cuda 13.0 >&-").expect(3, "cannot write")


def test_a_full_disk(machine):
    machine.shell("exec gpuarch -g H100 --cuda 13.0 >/dev/full").expect(3, "No space left")
    machine.run(*PLAN, "-o", "/dev/full").expect(3, "No space left")
    old = machine.write("flags.txt", "old")
    machine.shell("ulimit -f 0; exec gpuarch -g H100 --cuda 13.0 -o flags.txt").expect(3)
    assert (old.read_text(), os.listdir(machine.work)) == ("old", ["flags.txt"])


@pytest.mark.parametrize("call", ["fchmod", "fsync"])
def test_a_kill_while_writing_keeps_the_old_file(machine, call):
    old = machine.write("flags.txt", "old")
    inject = [program("strace"), "-f", "-o", "/dev/null", "-e", f"inject={call}:signal=KILL"]
    assert machine.call(*inject, GPUARCH, *PLAN, "-o", "flags.txt").status == -signal.SIGKILL
    assert old.read_text() == "old"
    machine.run(*PLAN, "-o", "flags.txt").expect(0)
    assert "sm_90" in old.read_text()
