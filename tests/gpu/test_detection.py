import socket
import sys

import pytest
from projects import write_program

COUNT_DEVICES = """import ctypes
cuda, count = ctypes.CDLL("libcuda.so.1"), ctypes.c_int()
cuda.cuInit(0) or cuda.cuDeviceGetCount(ctypes.byref(count))
print(count.value)"""


def test_detected_flags_build_a_program_that_runs(machine, gpu):
    report = machine.run("--verify", "run", "-f", "json").expect(0).json
    (group,) = report["groups"]
    assert (group["cc"], group["driver"], group["verdict"]) == (gpu["cc"], gpu["driver"], "native")
    assert report["targets"][0] == {"name": f"sm_{gpu['number']}", "verified": "ran"}
    write_program(machine)
    ran = machine.shell(
        "nvcc $(gpuarch) first.cu second.cu -o app; gpuarch check -o log app; ./app"
    )
    assert ran.expect(0).out.split() == [gpu["number"] + "0"] * 2


def test_ptx_runs_where_the_plan_says_it_does(machine, gpu):
    report = machine.run("-g", "7.5", "--verify", "run", "-f", "json").expect(0).json
    ran = [target["name"] for target in report["targets"] if target["verified"] == "ran"]
    assert ran == ["sm_75" if gpu["cc"] == "7.5" else "compute_75"]


def test_the_runtime_agrees_with_nvml(machine, gpu):
    by_nvml = machine.run("doctor", "-f", "json").json["gpus"]
    broken = machine.root / "broken"
    machine.install("nvml", broken, lacking=True)
    hidden = {"LD_LIBRARY_PATH": f"{broken}:{machine.env['LD_LIBRARY_PATH']}"}
    machine.run("explain", **hidden).expect(0, "the CUDA runtime", f"sm_{gpu['number']}")
    (by_runtime,) = machine.run("doctor", "-f", "json", **hidden).json["gpus"]
    (same,) = [each for each in by_nvml if each["uuid"] == gpu["uuid"]]
    assert {**same, "physical_index": 0, "pci": same["pci"].lower()} == {
        **by_runtime,
        "pci": by_runtime["pci"].lower(),
    }


@pytest.mark.parametrize(
    "value",
    [
        "0",
        " 0",
        "0,",
        "0,99",
        "0abc",
        "+0",
        "",
        "99",
        "99,0",
        "-1",
        "GPU-",
        "all",
        "0,0",
        "UUID",
        "UUID,0",
        "UUID,UUID",
    ],
)
def test_visibility_agrees_with_the_driver(machine, gpu, value):
    machine.env["CUDA_VISIBLE_DEVICES"] = value.replace("UUID", gpu["uuid"][:12])
    result = machine.run("-f", "json")
    count = sum(group["count"] for group in result.json["groups"]) if result.status == 0 else 0
    assert count == int(machine.call(sys.executable, "-c", COUNT_DEVICES).out)


def test_reconciliation_and_import(machine, gpu):
    machine.run("import", "--local", "-o", "gpuarch.yaml").expect(0)
    assert machine.run("-f", "json").codes == []
    host = socket.gethostname().split(".")[0]
    machine.write("gpuarch.yaml", f"groups: [{{cc: 12.1, driver: 595, hosts: ['{host}']}}]")
    assert machine.run("-f", "json").codes == ["local-unserved", "model-differs"]
