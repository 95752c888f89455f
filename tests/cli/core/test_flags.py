import os
import pty
import shlex

import pytest
from machine import GPUARCH, REPOSITORY

GENCODE = (
    "-gencode=arch=compute_70,code=sm_70 -gencode=arch=compute_75,code=sm_75 "
    "-gencode=arch=compute_75,code=compute_75"
)
PAIR = ["--gpu", "V100,TITAN RTX", "--cuda", "12.4"]
OLD_PAIR = "-g 'TITAN RTX,Tesla V100' --driver 465.19.01 --cuda 10.1 -f torch"

# The arguments, the output, and what must be said besides.
PLANS = [
    (OLD_PAIR, "7.0;7.5+PTX", ""),
    (OLD_PAIR + " --minimal", "7.0+PTX", ""),
    ("-g 'RTX 3090' --cuda 11.0 -f torch", "8.0+PTX", "CUDA 11.1 is the first that builds 8.6"),
    ("-g 'RTX 3090' --cuda 10.1 -f torch", "7.5+PTX", "warning: RTX 3090 (8.6) has no ready cubin"),
    ("-g 'RTX 4070 Ti SUPER,A100-SXM4-80GB' --cuda 12.0", "80-real;89", ""),
    ("-g H100 --driver 535.104.05 --cuda 12.4", "90", ""),
    ("-g 'A100,Jetson AGX Orin' --minimal --cuda 12.6", "80-real;87", ""),
    ("-g 'Jetson AGX Orin,L4' --minimal --cuda 12.6", "87-real;89", ""),
    ("-g 'Jetson AGX Thor' --cuda 12.9", "101", "assumed that its JetPack matches sm_101"),
    ("-g 10.1 --cuda 13.0", "110", ""),
    (
        "-g A100 -g sm_90,compute_86,89 --cuda 12.4 --ptx none",
        "80-real;86-real;89-real;90-real",
        "",
    ),
    ("-g H100 --cuda 12.4 --ptx 7.5", "75-virtual;90-real", "assumed driver 525 or newer"),
    ("-g H100 --cuda 12.4 --ptx 7.5 -f torch", "7.5+PTX;9.0", ""),
    ("-g p5.48xlarge --cuda 9.0", "70", "to read PTX 6.0"),
    ("-g H100 --cuda 14.0", "90", "newer than the built-in table"),
    ("-g V100,B200 --cuda 13.0 --allow-uncovered", "100", "warning: V100 (7.0) is not served"),
    ("-g 'RTX 3090' --torch 1.6 --cuda 11.1 -f torch", "8.0+PTX", "PyTorch 1.7 is the first"),
    ("-g B200 --torch 2.4 --cuda 12.8 -f torch", "9.0+PTX", "PyTorch 2.6 is the first"),
    ("-g H100 --require wgmma --cuda 13.0", "90a-real", "no PTX for future GPUs"),
    ("-g B200,B300 --require tcgen05 --minimal --cuda 13.0", "100f-real", ""),
    ("-g B200,B300 --require tcgen05 --minimal --cuda 13.0 -f torch", "10.0a;10.3a", ""),
    ("-g B200,B300 --require tcgen05 --cuda 13.0 -f xla", "sm_100a,sm_103a", ""),
    ("-g B200 --require tcgen05 --cuda 12.8", "100a-real", ""),
    ("-g L4,H100 --minimal --require fp8 --cuda 13.0", "89-real;90", ""),
    ("-g A100,L4 --minimal --require bf16 --require tf32 --cuda 13.0", "80", ""),
    ("-g A100,H100,B200 --variant family --cuda 13.0", "80-real;90;100f-real", ""),
    ("-g B200 --variant family --cuda 12.8", "100", "warning: planned sm_100 despite --variant"),
    ("-g B200 --variant family --cuda 13.0 -f xla", "compute_100", "XLA does not take sm_100f"),
    ("-g A100 --variant specific --cuda 13.0", "80", "--variant changes nothing"),
    ("-g A100,H100 --cuda 13.0 -f numbers", "80;90", ""),
    ("-g A100,H100 --cuda 13.0 -f dotted --separator ' '", "8.0 9.0", ""),
    ("-g H100 --require wgmma --cuda 13.0 -f numbers", "90a", ""),
    ("-g 10.7 --cuda 13.4 -f bazel", "compute_103:sm_103,compute_103", "no spelling for sm_107"),
    ("-g 10.7 --cuda 13.4 -f clang", "--offload-arch=sm_103 --cuda-include-ptx=sm_103", "clang"),
    ("-g A100,H100,B200 --variant specific --cuda 13.0", "80;90a-real;100a-real", ""),
]

REFUSALS = [
    ("-g V100,B200 --cuda 13.0", 1, ["V100 (7.0) is not served", "CUDA 12.8 to 12.9"]),
    ("-g H100 --driver 535.104.05 --cuda 13.0", 1, ["too old", "(35)", "11.8 to 12.9"]),
    ("-g K80,B200 --cuda 13.0", 1, ["CUDA 9.0 to 11.8 for K80; CUDA 12.8 or newer for B200"]),
    ("-g C2050 --cuda 9.0", 1, ["no known toolkit"]),
    ("-g H100 --driver 520.61.05 --cuda 11.0 --ptx none", 1, ["--ptx highest"]),
    ("-g 'RTX 5090' --driver 535.104.05 --cuda 12.4", 1, ["PTX 8.4 is too new", "(222)"]),
    ("-g V100 --cuda 13.0 --allow-uncovered", 1, ["no group can be served"]),
    ("-g 'RTX 3090' --cuda 10.1 --strict", 1, ["--strict makes 1 warning a failure"]),
    ("-g B200 --require wgmma --cuda 13.0", 1, ["B200 (10.0) is not served: it lacks wgmma"]),
    ("-g T4,A100 --require bf16 --cuda 13.0", 1, ["T4 (7.5) is not served: it lacks bf16"]),
    ("-g A100,L4 --minimal --require fp8 --cuda 13.0", 1, ["A100 (8.0) is not served"]),
    ("-g L4 --require fp8 --cuda 12.0", 1, ["CUDA 12.4 or newer"]),
    ("-g H100 --require wgmma --variant plain --cuda 13.0", 1, ["--variant plain rules out"]),
    ("-g H100 --require wgmma --cuda 12.4 --torch 2.1 -f torch", 1, ["no list for it is valid"]),
    ("-g H100 --require fp8 --ptx 8.0 --cuda 13.0", 2, ["lacks the required feature fp8"]),
    ("-g B200 --cuda 12.4 -f numbers", 1, ["no way to ask for PTX", "CUDA 12.8 or newer"]),
    ("-g H100 --ptx 8.0 --cuda 13.0 -f dotted", 2, ["no way to ask for PTX"]),
    ("-g H100 --cuda 13.0 --separator ,", 2, ["is for -f numbers and -f dotted"]),
    ("-g H100 --cuda 13.0 -f numbers --separator ''", 2, ["run the entries together"]),
    ("-g 10 --cuda 13.0", 2, ["'10'"]),
    ("-g H100 --ptx 7.0 --cuda 13.0", 2, ["CUDA 13.0 cannot build it"]),
    ("-g 'RTX 6000' --cuda 13.0", 2, ["Quadro RTX 6000 (7.5)", "RTX 6000 Ada (8.9)"]),
    ("-g rtx3099 --cuda 13.0", 2, ["did you mean 'GeForce RTX 3090'?"]),
    ("-g sm_90a --cuda 13.0", 2, ["--variant"]),
    ("-g '' --cuda 13.0", 2, ["--gpu names no GPU"]),
    ("-g H100 --cuda 12.7", 2, ["no such toolkit"]),
    ("-g H100 --cuda 8.0", 2, ["oldest toolkit supported is 9.0"]),
    ("-g H100 --cuda 13.0 --nvcc nvcc", 2, ["each name a toolkit"]),
    ("-g H100 --cuda 13.0 --verify run", 2, ["need an installed toolkit"]),
    ("-g H100 --driver 12.4", 2, ["not a driver version"]),
    ("--driver 580", 2, ["there are none"]),
    ("-g H100 --require bf61", 2, ["did you mean 'bf16'?"]),
    ("-g H100 -f troch", 2, ["did you mean 'torch'?"]),
    ("explain -g H100 -f torch", 2, ["use text or json"]),
    ("--minmal", 2, ["did you mean '--minimal'?"]),
    ("explian", 2, ["did you mean 'explain'?"]),
    ("-g RTX 3090", 2, ["quote a GPU name"]),
    ("--archs 80", 2, ["it is for check"]),
    ("--gpu", 2, ["needs a value"]),
    (
        "--cuda 13.0",
        3,
        ["no GPU is visible", "--gpu", "-i FILE", "GPUARCH_INVENTORY", "gpuarch.yaml"],
    ),
    ("-g H100", 3, ["no nvcc", "--cuda X.Y"]),
]


@pytest.mark.parametrize(("arguments", "output", "phrase"), PLANS)
def test_plan(machine, arguments, output, phrase):
    assert machine.run("-f", "cudaarchs", *shlex.split(arguments)).expect(0, phrase).out == output


@pytest.mark.parametrize(("arguments", "status", "phrases"), REFUSALS)
def test_refusal_prints_no_result(machine, arguments, status, phrases):
    assert machine.run(*shlex.split(arguments)).expect(status, *phrases).stdout == ""


@pytest.mark.parametrize(
    ("gpu", "cuda", "verdict"),
    [("RTX 3090", "11.0", "compatible"), ("RTX 3090", "10.1", "jit"), ("H100", "12.4", "native")],
)
def test_verdict(machine, gpu, cuda, verdict):
    result = machine.run("-g", gpu, "--driver", "535.104.05", "--cuda", cuda, "-f", "json")
    assert result.json["groups"][0]["verdict"] == verdict


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("gencode", GENCODE),
        ("ninja", f"cuda_gencode = {GENCODE}"),
        ("make", f"CUDA_GENCODE := {GENCODE}"),
        ("env", f"export NVCC_GENCODE='{GENCODE}'"),
        ("powershell", f"$env:NVCC_GENCODE = '{GENCODE}'"),
        ("cmd", f'set "NVCC_GENCODE={GENCODE}"'),
        ("cmake", 'set(TORCH_CUDA_ARCH_LIST "7.0;7.5+PTX")'),
        ("bazel", "compute_70:sm_70;compute_75:sm_75,compute_75"),
        ("xla", "sm_70,compute_75"),
        (
            "clang",
            "--offload-arch=sm_70 --no-cuda-include-ptx=sm_70 "
            "--offload-arch=sm_75 --cuda-include-ptx=sm_75",
        ),
    ],
)
def test_format(machine, name, line):
    assert line in machine.run(*PAIR, "-f", name).out.splitlines()


def test_json_keys(machine):
    report = machine.run(*PAIR, "-f", "json").json
    assert (report["version"], report["toolkit"]) == (1, {"version": "12.4", "nvcc": None})
    names = ("sm_70", "sm_75", "compute_75")
    assert report["targets"] == [{"name": name, "verified": "no"} for name in names]
    group = {"name": "V100", "gpu": "V100", "cc": "7.0", "verdict": "native", "served_by": "sm_70"}
    assert group.items() <= report["groups"][0].items()
    assert {"severity": "note", "code": "unverified"}.items() <= report["diagnostics"][-1].items()


def test_env_gives_each_consumer_a_list_of_its_own(machine):
    script = (
        'eval "$(gpuarch -g B200,B300 --require tcgen05 --minimal --cuda 13.0 -f env)"; '
        'echo "$CUDAARCHS $TORCH_CUDA_ARCH_LIST"'
    )
    assert machine.shell(script).out == "100f-real 10.0a;10.3a"


def test_a_consumer_on_the_side_gets_no_ptx_that_it_rejects(machine):
    result = machine.run(*shlex.split("-g H100 --ptx 12.0 --torch 2.5 --cuda 12.8 -f env"))
    result.expect(0, "warning: PyTorch 2.5 cannot take the compute_120", "2.7 is the first")
    assert "export TORCH_CUDA_ARCH_LIST='9.0+PTX'" in result.stdout.splitlines()


@pytest.mark.parametrize(
    ("release", "is_assumed"), [("2.15", False), ("2.16", False), ("3.0", True)]
)
def test_only_a_release_past_the_table_is_an_assumption(machine, release, is_assumed):
    codes = machine.run(*PAIR, "--torch", release, "-f", "json").expect(0).codes
    assert ("torch-assumed" in codes) == is_assumed


def test_explain_reports_a_failure_within_100_columns(machine):
    gpus = "Tesla V100-SXM2-32GB,NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition,K80"
    result = machine.run("explain", "-g", gpus, "--driver", "570.124.06", "--cuda", "13.0")
    result.expect(1, "GROUP", "fails", "fix:")
    assert result.stderr == ""
    assert max(map(len, result.stdout.splitlines())) <= 100


def test_features_matrix(machine):
    arguments = ["explain", "--features", "-g", "T4,H100,B200", "--cuda", "12.0"]
    machine.run(*arguments).expect(0, "FEATURE T4 H100 B200", "bf16 no yes yes", "wgmma no a no")
    assert machine.run(*arguments, "-f", "json").json["groups"][2]["features"]["fp4"] == "toolkit"


def test_output_file_is_left_untouched_when_nothing_changed(machine):
    target = machine.write("real.txt", "old")
    (machine.work / "link").symlink_to("real.txt")
    assert machine.run(*PAIR, "-o", "link").expect(0).stdout == ""
    assert target.read_text() == GENCODE + "\n"
    os.utime(target, (1, 1))
    machine.run(*PAIR, "-o", "link").expect(0)
    machine.run("-g", "V100", "--cuda", "13.0", "-o", "link").expect(1)
    assert target.stat().st_mtime == 1
    assert sorted(os.listdir(machine.work)) == ["link", "real.txt"]
    machine.run(*PAIR, "-o", "missing/file").expect(2, "missing/file")


@pytest.mark.parametrize("no_color", ["", "1"])
def test_colour_only_on_a_terminal(machine, no_color):
    assert "\033" not in machine.run("explain", *PAIR).stdout
    machine.env["NO_COLOR"] = no_color
    reader, terminal = pty.openpty()
    machine.start(GPUARCH, "explain", *PAIR, stdout=terminal).wait()
    assert (b"\033[" in os.read(reader, 9999)) == (not no_color)


@pytest.mark.parametrize("command", ["flags", "explain", "check", "import", "doctor", "exec"])
def test_help(machine, command):
    result = machine.run(command, "--help").expect(0, f"Usage: gpuarch {command}", "Examples:")
    assert max(map(len, result.stdout.splitlines())) <= 100


def test_version(machine):
    assert machine.run("--version").stdout == "gpuarch " + (REPOSITORY / "VERSION").read_text()


@pytest.mark.parametrize(("driver", "advised"), [("451.48", "452.39"), ("450.51.05", "450.80.02")])
def test_the_advised_driver_is_newer_than_the_refused_one(machine, driver, advised):
    result = machine.run("-g", "T4", "--driver", driver, "--cuda", "11.8")
    result.expect(1, f"install driver {advised} or newer")
