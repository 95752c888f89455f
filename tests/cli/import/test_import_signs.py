"""A GPU that the input only hints at is reported, and what is unclear is said to be so."""

import pytest
from importing import groups, read

CARD = "GPU 0: NVIDIA H100 PCIe\n"
KUBECTL = "NAME  STATUS  LABELS\nn1  Ready  nvidia.com/gpu.product=Tesla-T4\n"


@pytest.mark.parametrize(
    "line",
    [
        "NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver.",
        "Failed to initialize NVML: Driver/library version mismatch",
        "bash: nvidia-smi: command not found",
        "ssh: connect to host n2 port 22: No route to host",
        "n2 | UNREACHABLE! => {",
        "slurm_load_node error: Socket timed out on send/recv operation",
    ],
)
def test_a_machine_that_did_not_answer_in_a_loop_is_missed(machine, line):
    result = read(machine, f"{CARD}{line}\n{CARD}").expect(1, "<stdin>:2: a machine did not list")
    assert groups(result, "cc") == [(9.0,)]


def test_a_failure_under_a_heading_is_reported_once(machine):
    rule = "-" * 15
    text = f"{rule}\nn1\n{rule}\n{CARD}{rule}\nn2\n{rule}\nNo devices were found\n"
    assert read(machine, text).expect(1, "unresolved: n2").stderr.count("error:") == 1


@pytest.mark.parametrize(
    ("text", "host"),
    [
        ("n1|gpu:t4:1|ib|p\nn2|(null)|ib|a100\nn3|(null)|ib|gpuless\n", "n2"),
        ("n1,T4\nn2,,550.54.15\n", "n2"),
        ("n1,T4,550.54.15\nn2,unknown\n", "n2"),
        ("n1: Tesla T4, 550.54.15\nn1: [Unknown Error], [Unknown Error]\n", "n1"),
        ("n1: Tesla T4, 550.54.15\nn1: Unable to determine the device handle for GPU1\n", "n1"),
        ("n1|gpu:t4:1|ib|p\nn2|(null)|ib|gpu-long\n", "n2"),
        ("n1|gpu:t4:1|ib|p\ncpu1,gpu2|(null)|ib|p\n", "gpu2"),
        (KUBECTL + "gpu-2  NotReady  kubernetes.io/os=linux\n", "gpu-2"),
        (KUBECTL + "n2  Ready  nvidia.com/gpu.deploy.driver=true\n", "n2"),
        (KUBECTL + "n2  Ready  eks.amazonaws.com/nodegroup=gpu-spot\n", "n2"),
        ("NAME   GPU.PRODUCT   AGE\nn1     Tesla-T4      1d\ngpu2                 1d\n", "gpu2"),
        ("|Node|GPU|\n|-|-|\n|n1|T4|\n|gpu2||\n|gpu3|none|\n|cpu1||\n", "gpu2"),
        ("gpu2\n  state = down\n\ngpu3\n  resources_available.ngpus = 0\nn1,T4\n", "gpu2"),
    ],
)
def test_a_node_with_a_sign_of_a_gpu_is_unresolved(machine, text, host):
    result = read(machine, text).expect(1)
    assert groups(result, "hosts", "cc") == [("n1", 7.5), (host, None)]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Nodes,GPU,Quantity\nn[1-4],A100,16\n", None),
        ("Nodes,GPU,Quantity\nn[1-4],A100,8\n", 8),
        ("Nodes,GPU,Quantity\nn1,A100,16\n", 16),
        ("Nodes,GPU,GPUs per node\nn[1-4],A100,16\n", 16),
        ("|Cluster|GPU|\n|-|-|\n|Elm|56 NVIDIA A100|\n", None),
    ],
)
def test_a_total_is_not_taken_for_the_cards_of_each_host(machine, text, count):
    assert groups(read(machine, text).expect(0), "count") == [(count,)]


def test_a_name_that_may_be_a_range_is_pointed_out(machine):
    read(machine, "host,gpu\ngpu13-15,T4\n").expect(0, "for a range, write gpu[13-15]")
    assert not read(machine, "host,gpu\nrack1-12,T4\ngpu15-13,T4\n").expect(0).stderr


@pytest.mark.parametrize("order", [1, -1])
def test_the_level_of_a_newer_driver_is_not_given_to_the_older(machine, order):
    reports = [
        f"n1: Driver Version : {driver}\nn1: CUDA Version : {level}\nn1: Product Name : Tesla T4\n"
        for driver, level in [("470.82.01", "11.4"), ("550.90.07", "12.4")][::order]
    ]
    result = read(machine, "".join(reports)).expect(0)
    assert groups(result, "hosts", "driver", "cuda") == [("n1", "470.82.01", None)]


def test_a_table_of_other_things_with_drivers_lists_no_gpu(machine):
    text = f"{CARD}\nNAME     DRIVER    SCOPE\nnet1     bridge    local\n"
    assert groups(read(machine, text).expect(0), "cc") == [(9.0,)]


def test_a_power_limit_is_no_driver(machine):
    assert groups(read(machine, "NVIDIA A100, 400.00\n").expect(0), "driver") == [(None,)]


@pytest.mark.parametrize(
    "text",
    [
        "Name                       DriverVersion\n"
        "Intel(R) UHD Graphics 770  31.0.101.4502\n"
        "NVIDIA GeForce RTX 3060    32.0.15.6094\n",
        "DriverVersion  Name\n"
        "32.0.15.6094   NVIDIA GeForce RTX 3060\n"
        "31.0.101.4502  Intel(R) UHD Graphics 770\n",
        "C:\\Users\\me>nvcc -arch=sm_50 a.cu\nGPU: RTX 3060\nDriver: 32.0.15.6094\n",
    ],
)
def test_what_windows_prints(machine, text):
    assert groups(read(machine, text).expect(0), "cc", "driver") == [(8.6, "560.94")]
