import pytest


def check(machine, archs, gpus, *more):
    return machine.run("check", "--archs", archs, "-g", gpus, "-f", "json", *more)


@pytest.mark.parametrize(
    ("archs", "listed"),
    [
        ("-gencode arch=compute_80,code=[sm_80,compute_80]", "sm_80 compute_80"),
        ("arch=compute_75,code=sm_75;arch=compute_80,code=sm_80", "sm_75 sm_80"),
        ("-arch=sm_80", "sm_80 compute_80"),
        ("75-virtual;80-real;90a", "compute_75 sm_80 sm_90a compute_90a"),
        ("75, 80", "sm_75 compute_75 sm_80 compute_80"),
        ("7.5 8.0+PTX", "sm_75 sm_80 compute_80"),
        ("Turing;Ampere", "sm_75 compute_75 sm_80 sm_86 compute_86"),
        ("sm_75,compute_80", "sm_75 sm_80 compute_80"),
        ("compute_80:sm_80;compute_86:compute_86", "sm_80 compute_86"),
        ("--offload-arch=sm_80 --cuda-include-ptx=sm_80", "sm_80 compute_80"),
        ("all-major", "sm_75 sm_80 sm_90 sm_100 sm_110 sm_120 compute_120"),
    ],
)
def test_each_spelling_is_read_as_its_consumer_does(machine, archs, listed):
    assert (
        check(machine, archs, "A100", "--cuda", "13.0").expect(0).json["listed"] == listed.split()
    )


@pytest.mark.parametrize(
    ("archs", "gpu", "corrected"),
    [
        ("75-real", "V100", "70"),
        ("9.0a+PTX", "RTX 5090", "12.0+PTX"),
        ("8.0", "H100", "9.0+PTX"),
        ("sm_80,sm_86", "Orin,L4", "sm_87,compute_89"),
    ],
)
def test_a_failing_list_is_corrected_without_a_toolkit(machine, archs, gpu, corrected):
    report = check(machine, archs, gpu).expect(1).json
    assert (report["groups"][0]["verdict"], report["corrected"]) == ("fails", corrected)
    assert check(machine, corrected, gpu).expect(0).json["groups"][0]["verdict"] == "native"


@pytest.mark.parametrize(
    ("archs", "phrase"),
    [
        ("50;80", "Unsupported gpu architecture 'compute_50'"),
        ("80;100-real;100f-real", "refuses it beside sm_100f"),
        ("80;90-rael", "not valid for CMake"),
        ("TORCH_CUDA_ARCH_LIST=8.0,9.0", "Unknown CUDA arch"),
        ("8.0;", "trailing separator"),
        ("8.0;10.0f", "Unknown CUDA arch"),
        ("native", "whatever GPU the build machine has"),
        ("-arch=sm_80 -gencode=arch=compute_86,code=sm_80", "not valid for nvcc"),
    ],
)
def test_entries_that_would_stop_the_build(machine, archs, phrase):
    check(machine, archs, "A100", "--cuda", "13.0").expect(1, phrase)


def test_unneeded_entries_are_only_noted(machine):
    report = check(machine, "75;80;90", "A100").expect(0).json
    assert report["unneeded"] == ["sm_75", "compute_75", "compute_80", "sm_90"]


def test_drivers_and_torch_releases_count(machine):
    check(machine, "80", "H100", "--cuda", "12.8", "--driver", "535").expect(1, "too new")
    check(machine, "9.0a", "H100", "--torch", "2.1").expect(1, "PyTorch 2.1 stop")
    check(machine, "80", "H100", "--strict").expect(1)


@pytest.mark.parametrize(
    "arguments", [[], ["--archs", ""], ["--archs", "banana"], ["--archs", "80", "file"]]
)
def test_bad_usage(machine, arguments):
    assert machine.run("check", "-g", "A100", *arguments).expect(2).stdout == ""
