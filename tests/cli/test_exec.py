import signal
import subprocess

import pytest
from machine import GPUARCH, wait_for

FLEET = ["-g", "A100,H100", "--driver", "580"]
BOTH_MODES = pytest.mark.parametrize("mode", [[], ["--force"]])


@pytest.fixture(autouse=True)
def toolkit(machine):
    return machine.add_toolkit()


def test_variables(machine):
    result = machine.run("exec", *FLEET, "env", TORCH_CUDA_ARCH_LIST="7.0", NVCC_APPEND_FLAGS="-g")
    result.expect(0, "replaced the inherited TORCH_CUDA_ARCH_LIST='7.0'")
    assert {
        "CUDAARCHS=80-real;90",
        "TORCH_CUDA_ARCH_LIST=8.0;9.0+PTX",
        "NVCC_GENCODE=" + machine.run(*FLEET).expect(0).out,
        "HERMETIC_CUDA_COMPUTE_CAPABILITIES=sm_80,compute_90",
        "NVCC_APPEND_FLAGS=-g",
    } <= set(result.stdout.splitlines())


def test_a_torch_that_cannot_follow_is_said(machine):
    machine.add_torch("2.1.2", "13.0")
    result = machine.run("exec", "-g", "H100", "--require", "wgmma", "env")
    result.expect(0, "PyTorch 2.1 will reject its list", "TORCH_CUDA_ARCH_LIST=9.0a")


@BOTH_MODES
def test_status_and_streams(machine, mode):
    command = ["exec", *mode, *FLEET, "--"]
    assert machine.run(*command, "sh", "-c", "cat; exit 42", stdin="in").expect(42).stdout == "in"
    machine.run(*command, "no-such-program").expect(127, "cannot run no-such-program")
    machine.run(*command, "sh", "-c", "kill -PIPE $$").expect(-signal.SIGPIPE)
    assert machine.run("exec", *mode, "-g", "V100", "env").expect(1).stdout == ""
    machine.run("exec", *mode, *FLEET).expect(2, "needs a command")


@BOTH_MODES
def test_signals_reach_the_command(machine, mode):
    script = "trap 'exit 7' TERM; : > ready; while :; do sleep 0.05; done"
    run = machine.start(GPUARCH, "exec", *mode, *FLEET, "sh", "-c", script, stderr=subprocess.PIPE)
    wait_for((machine.work / "ready").exists)
    run.terminate()
    assert run.wait() == 7
