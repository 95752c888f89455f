import signal
import subprocess

import pytest
from machine import GPUARCH, wait_for

FLEET = ["-g", "A100,H100", "--driver", "580"]
EACH_MODE = pytest.mark.parametrize("mode", [[], ["--no-check"], ["--force"]])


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
        "CMAKE_EXPORT_COMPILE_COMMANDS=ON",
    } <= set(result.stdout.splitlines())
    assert "\nNVCC_APPEND_FLAGS=-g --time=" in "\n" + result.stdout


def test_a_gpuarch_inside_the_build_gets_the_fleet(machine):
    machine.write("site.yaml", "aliases: {big: H100}\ngroups: [{gpu: big, tags: [x], driver: 580}]")
    fleet = ["-i", "site.yaml", "-g", "A100,A100,8.6"]
    explain = ["explain", "-f", "json"]
    inner = machine.run("exec", *fleet, "--", GPUARCH, *explain).expect(0).json
    assert inner["groups"] == machine.run(*explain, *fleet).json["groups"]
    machine.write("gpuarch.yaml", "groups: [{gpu: L4}]")
    assert machine.run("exec", *fleet, "--", GPUARCH, "-f", "cudaarchs").out == "89"


def test_nvcc_is_not_watched_where_that_would_do_harm(machine):
    def appended(*options, **env):
        script = 'echo "$NVCC_APPEND_FLAGS"'
        return machine.run("exec", *options, *FLEET, "sh", "-c", script, **env).expect(0).out

    assert appended("--no-check", NVCC_APPEND_FLAGS="-g") == "-g"
    assert appended(NVCC_APPEND_FLAGS="-time own.csv") == "-time own.csv"
    assert appended(TMPDIR=machine.write("a b/c", "").parent) == ""
    assert appended(TMPDIR="/proc/none") == ""
    machine.write("../bin/sccache", "", executable=True)
    assert appended() == ""


def test_the_chosen_toolkit_reaches_the_build(machine, toolkit):
    chosen = machine.add_toolkit("12.9", "80 90", name="chosen", on_path=False)
    machine.write("../chosen/bin/python", "", executable=True)
    own_python = machine.write("venv/bin/python", "", executable=True)
    machine.env["PATH"] = f"{own_python.parent}:{machine.env['PATH']}"
    inherited = {
        "CUDA_HOME": toolkit,
        "CUDACXX": f"{toolkit}/bin/nvcc -g",
        "PYTORCH_NVCC": f"ccache {toolkit}/bin/nvcc",
    }
    script = "command -v nvcc; command -v python; env"
    result = machine.run("exec", "--nvcc", chosen, *FLEET, "sh", "-c", script, **inherited)
    assert {
        f"{chosen}/bin/nvcc",
        str(own_python),
        f"CUDA_HOME={chosen}",
        f"CUDA_PATH={chosen}",
        f"CUDACXX={chosen}/bin/nvcc -g",
        f"PYTORCH_NVCC=ccache {chosen}/bin/nvcc",
    } <= set(result.expect(0, "replaced the inherited CUDA_HOME").stdout.splitlines())
    assert "CUDA_HOME" not in machine.run("exec", *FLEET, "env").expect(0).stdout


def test_a_torch_that_cannot_follow_is_said(machine):
    machine.add_torch("2.1.2", "13.0")
    result = machine.run("exec", "-g", "H100", "--require", "wgmma", "env")
    result.expect(0, "PyTorch 2.1 will reject its list", "TORCH_CUDA_ARCH_LIST=9.0a")


@EACH_MODE
def test_status_and_streams(machine, mode):
    command = ["exec", *mode, *FLEET, "--"]
    assert machine.run(*command, "sh", "-c", "cat; exit 42", stdin="in").expect(42).stdout == "in"
    machine.run(*command, "no-such-program").expect(127, "cannot run no-such-program")
    machine.run(*command, "sh", "-c", "kill -PIPE $$").expect(-signal.SIGPIPE)
    assert machine.run("exec", *mode, "-g", "V100", "env").expect(1).stdout == ""
    machine.run("exec", *mode, *FLEET).expect(2, "needs a command")


def test_a_command_that_only_a_shell_would_run(machine):
    machine.write("build.sh", "#!/bin/sh\n", executable=True)
    machine.run("exec", *FLEET, "CC=gcc", "make").expect(127, "write `env NAME=VALUE COMMAND`")
    machine.run("exec", *FLEET, "build.sh").expect(127, "write ./build.sh")
    machine.run("exec", *FLEET, "./b.ps1").expect(127, "powershell -File ./b.ps1")


@EACH_MODE
def test_signals_reach_the_command(machine, mode):
    script = "trap 'exit 7' TERM; : > ready; while :; do sleep 0.05; done"
    run = machine.start(GPUARCH, "exec", *mode, *FLEET, "sh", "-c", script, stderr=subprocess.PIPE)
    wait_for((machine.work / "ready").exists)
    run.terminate()
    assert run.wait() == 7
