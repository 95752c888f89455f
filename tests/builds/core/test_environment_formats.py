"""`-f env` and `-f modulefile` set what `exec` sets, in a real shell and real module systems."""

import pytest
from machine import program, tool

# A toolkit's path is the only text of the user's in these formats.
ODD_FOLDER = "cuda 'x' $HOME [pwd] {z"
# The shells and the module systems keep their own state in these.
BOOKKEEPING = (
    "_",
    "MODULE",
    "LOADEDMODULES",
    "LMOD",
    "BASH_",
    "MANPATH",
    "SHLVL",
    "PWD",
    "ENV=",
    "FPATH",
)
LOADERS = {
    "lmod": lambda: tool("lmod/lmod/lmod/libexec/lmod"),
    "environment-modules": lambda: tool("environment-modules/bin/modulecmd"),
}


def variables(result):
    lines = result.expect(0).stdout.split("\0")
    return {line for line in lines if not line.startswith((*BOOKKEEPING, "GPUARCH_EXEC_"))}


@pytest.fixture
def options(machine):
    machine.add_toolkit("12.4", "75 80 90", name=ODD_FOLDER, on_path=False)
    return ["-q", "-g", "T4,H100", "--verify", "none", "--nvcc", machine.root / ODD_FOLDER]


def without_path(lines):
    return {line for line in lines if not line.startswith("PATH=")}


def assert_same_as_exec(machine, options, loading):
    wanted = variables(machine.run("exec", *options, "--no-check", "--", "env", "-0"))
    assert {"FORCE_CUDA=1", "CUDAARCHS=75-real;90"} <= wanted
    loaded = variables(machine.shell(f"{loading}; env -0"))
    assert without_path(loaded) == without_path(wanted)
    found = machine.shell(f"{loading}; command -v nvcc").out
    assert found == str(machine.root / ODD_FOLDER / "bin/nvcc")


def test_env(machine, options):
    machine.run(*options, "-f", "env", "-o", "fleet.sh").expect(0)
    assert_same_as_exec(machine, options, ". ./fleet.sh")


def test_force_cuda_keeps_a_value_that_is_set(machine, options):
    assert "export FORCE_CUDA='0'" in machine.run(*options, "-f", "env", FORCE_CUDA="0").stdout


@pytest.mark.parametrize("system", LOADERS)
def test_modulefile(machine, options, system):
    machine.env["PATH"] += f":{program('uname').removesuffix('/uname')}"
    machine.env["MODULEPATH"] = str(machine.work / "modules")
    (machine.work / "modules/fleet").mkdir(parents=True)
    machine.run(*options, "-f", "modulefile", "-o", "modules/fleet/1").expect(0)
    load, unload = (f'eval "$({LOADERS[system]()} sh {verb} fleet)"' for verb in ("load", "unload"))
    assert_same_as_exec(machine, options, load)
    assert variables(machine.shell(f"{load}; {unload}; env -0")) == variables(
        machine.shell("env -0")
    )


def test_a_path_that_lmod_would_run_as_code_is_refused(machine):
    toolkit = machine.add_toolkit("12.4", "75 80 90", name='a"b', on_path=False)
    result = machine.run("-g", "T4", "--nvcc", toolkit, "-f", "modulefile")
    assert result.expect(2, "a modulefile cannot hold").stdout == ""
