import socket

import pytest

T4, A100, H100 = "Tesla T4|7.5", "NVIDIA A100-SXM4-80GB|8.0", "NVIDIA H100 PCIe|9.0"
LIST = ["-f", "cudaarchs"]


@pytest.fixture(autouse=True)
def toolkit(machine):
    return machine.add_toolkit()


def test_every_gpu_counts(machine):
    machine.add_gpus(T4, H100, T4)
    groups = machine.run("-f", "json").json["groups"]
    found = [(group["gpu"], group["count"], group["driver"]) for group in groups]
    assert found == [("Tesla T4", 2, "580.95.05"), ("NVIDIA H100 PCIe", 1, "580.95.05")]
    result = machine.run(*LIST)
    assert (result.stdout, result.stderr) == ("75-real;90\n", "")


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("1", "75"),
        ("1,0", "75-real;90"),
        ("GPU-a1", "75"),
        ("MIG-a0000000-0000-0000-0000-000000000000", "90"),
        ("MIG-GPU-a0/1/0", "90"),
    ],
)
def test_cuda_visible_devices(machine, value, expected):
    machine.add_gpus(H100, T4)
    assert machine.run(*LIST, CUDA_VISIBLE_DEVICES=value).expect(0).out == expected


@pytest.mark.parametrize("value", ["", "-1", "2", "0,0"])
def test_all_hidden(machine, value):
    machine.add_gpus(H100, T4)
    machine.add_pci_device("0000:01:00.0", "0x2330")
    machine.run(CUDA_VISIBLE_DEVICES=value).expect(3, "hides the 2 GPUs")


def test_the_runtime_says_which_card_an_index_means(machine, toolkit):
    machine.add_gpus(T4, H100)
    machine.env["CUDA_VISIBLE_DEVICES"] = "0"
    assert machine.run(*LIST).out == "90"
    assert machine.run(*LIST, CUDA_DEVICE_ORDER="PCI_BUS_ID").out == "75"
    assert machine.run(*LIST, FAKE_CUDART=35).expect(0, "assumed the order").out == "75"


def test_a_jetson_without_nvml(machine):
    machine.add_gpus("Orin|8.7", libraries=["cuda"])
    machine.run("explain").expect(0, "the CUDA runtime", "sm_87 native")
    machine.run("-g", "H100").expect(0, "warning: this machine's Orin (8.7) will not run")


def test_wsl_library_folder(machine):
    machine.add_gpus(A100, libraries=[])
    machine.install("nvml", machine.root / "sysroot/usr/lib/wsl/lib")
    machine.run("explain").expect(0, "(NVML)", "sm_80")


def test_pci_ids_without_a_driver(machine):
    machine.env.update(FAKE_CUDART="35", FAKE_LEVEL="0")
    machine.add_pci_device("0000:0a:00.0", "0x2330")
    machine.add_pci_device("0000:1b:00.0", "0x1eb8", kind="0x030000")
    machine.add_pci_device("0000:1b:00.1", "0x10f8", kind="0x040300")
    machine.add_pci_device("0000:20:00.0", "0x22a3", kind="0x068000")
    machine.add_pci_device("0000:30:00.0", "0x2000", vendor="0x1a03")
    assert machine.run(*LIST).expect(0, "identified by their PCI ids").out == "75-real;90"
    assert machine.run(*LIST, CUDA_VISIBLE_DEVICES=1).expect(0, "assumed the order").out == "75"
    machine.add_pci_device("0000:40:00.0", "0xfffe")
    assert machine.run(*LIST).expect(3, "10de:fffe").stdout == ""


@pytest.mark.parametrize(
    ("nvml", "phrase"),
    [("0", "finds no device"), ("9", "driver is not loaded"), ("18", "version mismatch")],
)
def test_failures_are_told_apart(machine, nvml, phrase):
    machine.add_gpus()
    assert machine.run(FAKE_NVML=nvml).expect(3, phrase).stdout == ""


def test_no_library_and_the_stub(machine, toolkit):
    machine.run().expect(3, "NVML has no library")
    machine.install("nvml", toolkit / "lib64/stubs")
    result = machine.run(LD_LIBRARY_PATH=toolkit / "lib64/stubs", FAKE_NVML=9, FAKE_CUDART=34)
    result.expect(3, "is the toolkit's stub", "stub libcuda", "out of LD_LIBRARY_PATH")


def test_a_gpu_that_cannot_be_read_is_not_dropped_silently(machine):
    machine.add_gpus(A100, H100)
    machine.env.update(FAKE_BAD_GPU="1", FAKE_CUDART="999")
    machine.run().expect(3, "cannot tell the capability of GPU 1")
    assert machine.run(*LIST, FAKE_BAD_GPU_ERROR=4).expect(0, "left out GPU 1").out == "80"


def test_local_gpus_never_change_stated_flags(machine):
    machine.add_gpus(T4)
    assert machine.run(*LIST, "-g", "H100").expect(0, "warning", "Tesla T4", "--local").out == "90"
    machine.run("-g", "H100", "--strict").expect(1)
    assert machine.run(*LIST, "-g", "H100", "--local").out == "75-real;90"
    machine.run("-g", "H100", "--local", CUDA_VISIBLE_DEVICES="").expect(3, "--local finds no")


@pytest.mark.parametrize(
    ("gpu", "driver", "codes"),
    [
        ("h100", "580.95.05", []),
        ("h100", "580", []),
        ("h100", "580.65.06", ["driver-differs"]),
        ("H200", "580", ["model-differs"]),
        ("A100", "580", ["model-differs"]),
    ],
)
def test_this_host_is_compared_with_its_listing(machine, gpu, driver, codes):
    machine.add_gpus(H100)
    host = socket.gethostname().split(".")[0]
    machine.write("gpuarch.yaml", f"groups: [{{gpu: {gpu}, driver: {driver}, hosts: ['{host}']}}]")
    assert machine.run("-f", "json").codes == codes


def test_verify_run(machine):
    machine.add_gpus(A100, "NVIDIA L4|8.9", "NVIDIA B200|10.0")
    run = ["explain", "-g", "A100,H100", "--verify", "run"]
    verified = {t["name"]: t["verified"] for t in machine.run(*run, "-f", "json").json["targets"]}
    assert verified == {"sm_80": "ran", "sm_90": "compiled", "compute_90": "ran"}
    machine.run(*run, FAKE_RAN=750).expect(1, "ran __CUDA_ARCH__ 750 from sm_80, not 800")
    machine.run(*run, FAKE_LOAD_ERROR=222).expect(1, "could not run compute_90", "(222)")
    machine.run(*run, FAKE_CUDART=35).expect(1, "does not start on this driver")
    machine.run(*run, FAKE_CUDA=100).expect(3, "does not offer")
    machine.run(*run, CUDA_VISIBLE_DEVICES="").expect(3, "needs a visible GPU")
