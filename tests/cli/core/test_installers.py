"""--for pip, uv and conda, on a machine with no toolkit and no PyTorch."""

import pytest

INDEX = "https://download.pytorch.org/whl/"
FLEET = """groups:
- {name: old, gpu: P100, driver: '580'}
- {name: new, gpu: B200, driver: '580'}
- {name: hopper, gpu: H100, driver: '580'}
"""


def ask(machine, installer, gpus, *options, driver="580"):
    platform = () if "--platform" in options else ("--platform", "linux/amd64")
    return machine.run("--for", installer, "-g", gpus, "--driver", driver, *platform, *options)


@pytest.mark.parametrize(
    ("gpus", "driver", "options", "release", "variant"),
    [
        ("T4,A100,H100", "580", [], "2.16.*", "cu132"),
        ("T4,A100,H100", "550", [], "2.14.*", "cu126"),
        ("V100,B200", "580", [], "2.10.*", "cu128"),
        ("K80", "470", [], "2.7.*", "cu118"),
        ("10.7", "615", [], "2.16.*", "cu134"),  # the NVRTC of cu132 does not know it
        ("7.5+", "615", [], "2.16.*", "cu134"),
        ("H100", "580", ["--torch", "2.9"], "2.9.*", "cu130"),
        ("T4", "580", ["--torch", "2.11"], "2.11.*", "cu126"),  # cu130's linalg lacks 7.5
        ("H100", "550", ["--torch", "2.5.1"], "2.5.1", "cu121"),
        ("H100", "580", ["--cuda", "12.8"], "2.11.*", "cu128"),
        ("H100", "580", ["--cuda", "12.3"], "2.14.*", "cu126"),
        ("11.0", "580", ["--platform", "linux/arm64"], "2.16.*", "cu132"),
    ],
)
def test_pip(machine, gpus, driver, options, release, variant):
    result = ask(machine, "pip", gpus, *options, driver=driver).expect(0)
    assert result.out == f"torch=={release} --index-url {INDEX}{variant}"


def test_the_answer_survives_the_shell(machine):
    machine.write("../bin/pip", '#!/bin/sh\nprintf "%s\\n" "$@"\n', executable=True)
    machine.write("torch", "")
    result = machine.shell("pip install $(gpuarch -g V100 --platform linux/amd64 --for pip)")
    assert result.out.split("\n") == ["install", "torch==2.14.*", "--index-url", f"{INDEX}cu126"]
    assert "the driver of V100 is not known" in result.stderr


def test_uv_gets_an_index_where_it_has_no_backend(machine):
    assert ask(machine, "uv", "V100").out == "torch==2.14.* --torch-backend=cu126"
    assert ask(machine, "uv", "10.7", driver="615").out == f"torch==2.16.* --index {INDEX}cu134"


@pytest.mark.parametrize(
    ("gpus", "driver", "options", "level", "lowest"),
    [
        ("A100,H100", "580", [], "13.0", "8.0"),
        ("A100,H100", "550", [], "12.4", "8.0"),
        ("B200,V100", "580", [], "12.9", "7.0"),  # CUDA 13 has dropped the V100
        ("H100", "580", ["--torch", "2.5"], "12.1", "9.0"),
    ],
)
def test_conda(machine, gpus, driver, options, level, lowest):
    result = ask(machine, "conda", gpus, *options, driver=driver).expect(0)
    assert result.out == f"CONDA_OVERRIDE_CUDA={level} CONDA_OVERRIDE_CUDA_ARCH={lowest}"


def test_conda_assumes_no_more_of_an_unknown_driver_than_the_gpu_needs(machine):
    result = machine.run("--for", "conda", "-g", "V100,B200").expect(0, "assumed driver 570.26")
    assert result.out.startswith("CONDA_OVERRIDE_CUDA=12.8 ")


@pytest.mark.parametrize("installer", ["pip", "conda"])
def test_a_driver_from_before_the_gpu_is_doubted(machine, installer):
    ask(machine, installer, "H100", "--strict", driver="470").expect(1, "older than the GPU")


def test_a_fleet_that_splits_gets_no_answer_but_a_way_to_one(machine):
    machine.write("gpuarch.yaml", FLEET)
    arguments = ("--for", "pip", "--platform", "linux/amd64")
    result = machine.run(*arguments).expect(1, "2.14 with cu126 for old and hopper; PyTorch 2.16")
    assert result.out == ""
    pasted = result.stderr.split("as with ")[1].splitlines()[0]
    assert "cu126" in machine.shell(f"gpuarch --platform linux/amd64 {pasted}").expect(0).out
    assert "cu126" in machine.run(*arguments, "--allow-uncovered").expect(0, "warning").out
    ask(machine, "conda", "V100,10.7").expect(1, "CUDA 12 for V100; CUDA 13.4 or newer for")


def test_a_stated_release_is_never_replaced(machine):
    result = ask(machine, "pip", "B200", "--torch", "2.5", "--allow-uncovered").expect(1)
    assert result.out == ""
    pasted = result.stderr.split("whole fleet: ")[-1].splitlines()[0].split()
    assert "cu132" in ask(machine, "pip", "B200", *pasted).expect(0).out
    ask(machine, "pip", "H100", "--torch", "1.4").expect(2, "no build of PyTorch 1.4")


def test_an_environment_is_for_one_processor(machine):
    assert machine.run("--for", "pip", "-g", "Jetson Thor").expect(0).out.endswith("cu132")
    ask(machine, "pip", "GH200,T4").expect(0, "warning", "the hosts of GH200 are arm64")
    ask(machine, "pip", "GH200").expect(2, "--platform linux/arm64")


def test_reports(machine):
    report = ask(machine, "pip", "V100,H100", "-f", "json").expect(0).json
    assert (report["torch"], report["cuda"], report["status"]) == ("2.14", "12.6", 0)
    assert [group["served_by"] for group in report["groups"]] == ["sm_70", "sm_90"]
    machine.run("explain", "--for", "uv", "-g", "H100").expect(0, "sm_90", "--torch-backend=cu132")
    ask(machine, "pip", "H100", "-f", "torch").expect(2)
