import json
import signal
import subprocess

import pytest
from machine import GPUARCH, REPOSITORY, wait_for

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
        "FORCE_CUDA=1",
        "NVCC_APPEND_FLAGS=-g",
    } <= set(result.stdout.splitlines())
    assert machine.run("exec", *FLEET, "sh", "-c", "echo $FORCE_CUDA", FORCE_CUDA=0).out == "0"


def test_the_environment_is_the_same_on_every_run_and_holds_only_what_is_documented(machine):
    runs = [machine.run("exec", *FLEET, "env").stdout.splitlines() for _ in range(2)]
    assert runs[0] == runs[1]
    added = {line.split("=")[0] for line in runs[0]} - set(machine.env)
    manual = (REPOSITORY / "docs/exec.md").read_text()
    manual += (REPOSITORY / "data/variables.tsv").read_text()
    assert {name for name in added if name not in manual} == set()


def test_a_gpuarch_inside_the_build_gets_the_fleet(machine):
    machine.write("site.yaml", "aliases: {big: H100}\ngroups: [{gpu: big, tags: [x], driver: 580}]")
    fleet = ["-i", "site.yaml", "-g", "A100,A100,8.6"]
    explain = ["explain", "-f", "json"]
    inner = machine.run("exec", *fleet, "--", GPUARCH, *explain).expect(0).json
    assert inner["groups"] == machine.run(*explain, *fleet).json["groups"]
    machine.write("gpuarch.yaml", "groups: [{gpu: L4}]")
    assert machine.run("exec", *fleet, "--", GPUARCH, "-f", "cudaarchs").out == "89"


def test_a_gpuarch_inside_the_build_gets_the_policy(machine):
    machine.write("site.yaml", "groups: [{gpu: H100}]\npolicy: {require: [wgmma], ptx: none}")
    inner = machine.run("exec", "-i", "site.yaml", "--", GPUARCH).expect(0).out
    assert inner == machine.run("-i", "site.yaml").out == "-gencode=arch=compute_90a,code=sm_90a"
    assert machine.run("exec", "-g", "8.9+", "--", GPUARCH).out == machine.run("-g", "8.9+").out


@pytest.mark.parametrize(
    ("arguments", "is_given"),
    [
        ("-B new", True),
        ("--preset plain", True),
        ("-B old --fresh", True),
        ("-B old", False),
        ("-B new -DCMAKE_CUDA_ARCHITECTURES:STRING=90", False),
        ("-B new -C settings.cmake", False),
        ("--preset listing", False),
        ("--build new", False),
    ],
)
def test_a_new_cmake_folder_gets_the_list_as_an_option(machine, arguments, is_given):
    machine.write("../bin/cmake", '#!/bin/sh\necho "$@"\n', executable=True)
    machine.write("old/CMakeCache.txt", "")
    listing = {"name": "listing", "cacheVariables": {"CMAKE_CUDA_ARCHITECTURES": "90"}}
    presets = {"configurePresets": [{"name": "plain", "binaryDir": "new"}, listing]}
    machine.write("CMakePresets.json", json.dumps(presets))
    given = machine.run("exec", *FLEET, "--", "cmake", *arguments.split()).out
    assert given == "-DCMAKE_CUDA_ARCHITECTURES=80-real;90 " * is_given + arguments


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
