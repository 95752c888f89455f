"""`gpuarch doctor LOG` explains a message by the facts around it."""

import gzip
import re

import pytest
from machine import REPOSITORY

MESSAGES = [
    line.split("\t")
    for line in (REPOSITORY / "data/messages.tsv").read_text().splitlines()
    if not line.startswith(("#", "messages\t"))
]
STATUSES = {"other": 0, "architecture": 1, "unknown": 2}
NO_FUNCTION = "RuntimeError: CUDA error: invalid device function\n"
NO_IMAGE = "CUDA error: no kernel image is available for execution on the device\n"
T4 = "GPU 0: Tesla T4 (UUID: GPU-1)\n"
HOPPER_BUILD = "/usr/local/cuda-12.8/bin/nvcc -gencode arch=compute_90,code=sm_90 -c k.cu\n"
TURING_BUILD = HOPPER_BUILD.replace("90", "75")
B200 = "GPU 0: NVIDIA B200\n"
NVCC_13 = "Cuda compilation tools, release 13.0, V13.0.88\n"
INSUFFICIENT = "CUDA driver version is insufficient for CUDA runtime version\n"


def driver_table(driver):
    return (
        f"| NVIDIA-SMI {driver}    Driver Version: {driver}                   |\n"
        "|=================================+======================+==========|\n"
        "|   0  Tesla T4               Off | 00000000:00:1E.0 Off |        0 |\n"
        "+---------------------------------+----------------------+----------+\n"
    )


def torch_report(version, cuda, gpu, driver):
    return (
        f"PyTorch version: {version}\nCUDA used to build PyTorch: {cuda}\n"
        f"GPU models and configuration: GPU 0: {gpu}\nNvidia driver version: {driver}\n"
    )


def diagnose(machine, log, *options):
    result = machine.run("doctor", "-", "-f", "json", *options, stdin=log)
    assert result.status == result.json["status"] == STATUSES[result.json["cause"]]
    return result


def facts(result):
    return [(fact["kind"], fact["value"], fact["line"]) for fact in result.json["facts"]]


@pytest.mark.parametrize("row", MESSAGES, ids=[row[0][:30] for row in MESSAGES])
def test_each_spelling_of_a_message_alone(machine, row):
    for spelling in row[0].split(" | "):
        report = diagnose(machine, f"x.cu:3: {spelling.replace('{target}', 'sm_30')} x\n").json
        (finding,) = report["diagnostics"]
        assert (report["cause"], finding["detail"].splitlines()[0]) == (row[1], row[3])


def test_the_manual_has_the_tables_rows():
    manual = (REPOSITORY / "docs/errors.md").read_text()
    shown = re.findall(r"^\| `(.*?)` \| (.*?) \| (.*?) \|$", manual, re.MULTILINE)
    expected = [
        (row[0].split(" | ")[0].replace("{target}", "X"), row[3], f"`{row[4]}`".replace("`-`", "-"))
        for row in MESSAGES
    ]
    assert sorted(shown) == sorted(expected)


@pytest.mark.parametrize(
    ("log", "cause", "phrase"),
    [
        (T4 + NO_FUNCTION, "unknown", "gpuarch check . --gpu 7.5"),
        (T4 + HOPPER_BUILD + NO_FUNCTION, "architecture", "code=sm_75"),
        (T4 + TURING_BUILD + NO_FUNCTION, "unknown", "does not show which file"),
        (T4 + HOPPER_BUILD.replace("90", "90a") + NO_FUNCTION, "unknown", "gpuarch check"),
        (T4 + "TORCH_CUDA_ARCH_LIST='8.0;9.0' make\n" + NO_FUNCTION, "architecture", "sm_75"),
        (T4 + "GPU 1: Tesla V100-PCIE-16GB\n" + NO_FUNCTION, "architecture", "code=sm_70"),
        (T4 + HOPPER_BUILD + "CUBLAS_STATUS_EXECUTION_FAILED", "architecture", "sm_75"),
        (T4 + "GPU 1: NVIDIA H100\nCUBLAS_STATUS_EXECUTION_FAILED", "other", "earlier fault"),
        (T4 + NO_IMAGE + "CUDA out of memory\n", "architecture", "gpuarch check"),
        (NO_FUNCTION + "CUDA out of memory\n", "unknown", "nvidia-smi"),
        (NO_FUNCTION + NO_IMAGE, "architecture", "not found"),
        ("OSError: [Errno 22] Invalid argument\n", "unknown", "no message"),
        ("", "unknown", "no message"),
        (
            torch_report("2.9.0", "13.0", "Tesla V100-SXM2-32GB", "580.95.05") + NO_IMAGE,
            "architecture",
            "cu12",
        ),
        (
            torch_report("2.9.0+cu130", "13.0", "NVIDIA A10", "550.54.15")
            + "The NVIDIA driver on your system is too old (found version 12040)\n",
            "architecture",
            "cu12",
        ),
        (
            torch_report("2.5.0a0+e000cf0", "12.4", "NVIDIA B200", "570.86.15") + NO_FUNCTION,
            "unknown",
            "gpuarch check",
        ),
        (
            "GPU 0: NVIDIA GeForce RTX 5090\nCuda compilation tools, release 12.4, V12.4.131\n"
            "nvcc fatal   : Unsupported gpu architecture 'compute_120'\n",
            "architecture",
            "use CUDA 12.8",
        ),
        ("nvcc fatal : Unsupported gpu architecture 'compute_60'", "architecture", "12.9 was the"),
        ("nvcc fatal : Unsupported gpu architecture 'compute_'", "architecture", "add --gpu"),
        (driver_table("580.95.05") + NVCC_13 + INSUFFICIENT, "unknown", "without --gpus"),
        (driver_table("535.54.03") + NVCC_13 + INSUFFICIENT, "architecture", "driver 580"),
        ("cudatoolkit=10.0\nCUBLAS_STATUS_EXECUTION_FAILED", "unknown", "nvidia-smi"),
        ("cudatoolkit=11.3\nCUBLAS_STATUS_EXECUTION_FAILED", "other", "earlier fault"),
        ("failed to run cuBLAS routine x: CUBLAS_STATUS_EXECUTION_FAILED", "unknown", "newer than"),
        (T4 + "Unsupported gpu architecture 'compute_75'", "architecture", "--force --gpu 7.5 --"),
        (T4 + "arch_list[-1] += '+PTX'", "architecture", '"gpuarch exec --gpu 7.5 --"'),
        ("ptxas k.ptx, line 5; fatal : Unsupported .version 8.6", "architecture", "gpuarch doctor"),
        ("cuda runtime error (11) : invalid argument at k.cpp:3", "unknown", "newer than its CUDA"),
        (driver_table("418.67") + "CUDNN_STATUS_EXECUTION_FAILED", "unknown", "gpuarch doctor"),
        (driver_table("535.54.03") + "CUDNN_STATUS_EXECUTION_FAILED", "other", "earlier fault"),
        (
            "GPU 0: NVIDIA L4\n/opt/cuda-10.2/bin/nvcc\nUnsupported gpu architecture 'compute_89'",
            "architecture",
            "lacks it too, build under `exec --force`",
        ),
        ("HIP error: invalid device function", "unknown", "AMD"),
        ("GPU0 which is of cuda capability 3.5.\n" + NO_FUNCTION, "unknown", "check . --gpu 3.5"),
        (B200 + "torch 2.5.1 is what I had before\n" + NO_FUNCTION, "unknown", "gpuarch check"),
        (B200 + "torch    2.5.1\n" + NO_FUNCTION, "architecture", "PyTorch 2.5 as published"),
        (B200 + "torch    2.7.0\n" + NO_FUNCTION, "unknown", "gpuarch check"),
        (
            B200 + "PyTorch version: 2.7.0+cu126\n[pip3] torch==2.7.0\n" + NO_FUNCTION,
            "architecture",
            "PyTorch 2.7 with cu126",
        ),
    ],
)
def test_the_facts_decide(machine, log, cause, phrase):
    result = diagnose(machine, log)
    assert result.json["cause"] == cause
    assert phrase in result.said


@pytest.mark.parametrize(
    "form",
    [
        "{}\r\n",
        "    {}\n",
        "\x1b[1;31m{}\x1b[0m\n",
        "2026-03-04T05:06:07.1234567Z {}\n",
        "#14 12.34 {}\n",
        "[rank3]: {}\n",
        "[2026-03-04 05:06:07,123] {}\n",
        "(Worker pid=812) {}\n",
    ],
)
def test_logs_as_they_come(machine, form):
    log = torch_report("2.5.1+cu124", "12.4", "NVIDIA B200", "570.86.15") + NO_FUNCTION
    dressed = "".join(form.format(line) for line in log.splitlines())
    assert diagnose(machine, dressed).json == diagnose(machine, log).json
    assert diagnose(machine, dressed).json["cause"] == "architecture"


@pytest.mark.parametrize(
    "prefix", ["web-1  | ", "[05:06:07] [INFO] ", "build\tRun it\t2026-03-04T05:06:07Z "]
)
def test_the_drivers_table_behind_any_prefix(machine, prefix):
    lines = (driver_table("580.95.05") + NO_IMAGE).splitlines(keepends=True)
    result = diagnose(machine, "".join(prefix + line for line in lines))
    assert facts(result) == [("driver", "580.95.05", 1), ("gpu", "Tesla T4 (7.5)", 3)]


def test_stray_bytes_hide_nothing_and_a_compressed_log_is_refused(machine):
    log = b"the job has started\n\xff\xc3" + bytes(100_000) + NO_IMAGE.encode()
    machine.write("job.log", log)
    machine.run("doctor", "job.log").expect(1, "job.log:2: no kernel image")
    machine.write("job.log.gz", gzip.compress(log))
    machine.run("doctor", "job.log.gz").expect(2, "unpacked")


def test_options_overrule_the_driver_and_pytorch(machine):
    log = driver_table("580.95.05") + NVCC_13 + INSUFFICIENT
    result = diagnose(machine, log, "--driver", "535").expect(1, "too old for CUDA 13.0")
    assert [value for kind, value, _ in facts(result) if kind == "driver"] == ["535"]
    machine.run("doctor", "-", "--driver", "new", stdin=log).expect(2, "--driver")
    log = torch_report("2.9.0+cu128", "12.8", "NVIDIA B200", "580.95.05") + NO_FUNCTION
    diagnose(machine, log, "--torch", "2.5").expect(1, "PyTorch 2.5 as published")
    diagnose(machine, log, "--torch", "2.7.0+cu126").expect(1, "PyTorch 2.7 with cu126")
    diagnose(machine, log, "--torch", "2.7.0+cu128").expect(2)


def test_each_fact_has_its_line_and_each_error_is_told_once(machine):
    noise = "building\n" * 500
    result = diagnose(machine, noise + HOPPER_BUILD * 9 + noise + T4 + NO_FUNCTION * 50)
    assert facts(result) == [
        ("toolkit", "12.8", 501),
        ("list", "sm_90", 501),
        ("gpu", "Tesla T4 (7.5)", 1010),
    ]
    assert [finding["place"].split(":")[-1] for finding in result.json["diagnostics"]] == ["1011"]


def test_this_machine_counts_only_when_asked(machine):
    machine.add_gpus("NVIDIA A100-SXM4-80GB|8.0")
    machine.write("gpuarch.yaml", "groups:\n  - {name: a, gpu: T4}\n")
    log = HOPPER_BUILD + NO_FUNCTION
    assert diagnose(machine, log).json["cause"] == "unknown"
    assert "sm_80" in diagnose(machine, log, "--local").expect(1).said
    assert diagnose(machine, T4 + log, "--gpu", "H100").json["cause"] == "unknown"


def test_two_toolkits_are_no_fact_until_one_is_named(machine):
    log = HOPPER_BUILD + "/opt/cuda-11.8/bin/nvcc\nUnsupported gpu architecture 'compute_120'\n"
    assert "lacks" not in diagnose(machine, log).said
    diagnose(machine, log, "--cuda", "11.8").expect(1, "CUDA 11.8 lacks compute_120")


def test_a_logs_text_stays_out_of_commands(machine):
    log = 'Device 0: "Tesla T4 $(touch x)"\n' + T4 + "invalid device function\x07`touch x`\n"
    (finding,) = diagnose(machine, log).json["diagnostics"]
    assert finding["fix"] == "gpuarch check . --gpu 7.5"
    assert "\x07" not in machine.run("doctor", "-", stdin=log).stdout


def test_a_log_past_the_limit_is_refused_at_once(machine):
    with machine.write("huge.log", NO_IMAGE).open("ab") as log:
        log.truncate(2 << 30)
    machine.run("doctor", "huge.log").expect(2, "1024 MiB")
