"""What `check` takes for granted about a file, and how it says so."""

import pytest
from fatbins import program

PICKER = program("sm_75 sm_80 sm_90 sm_100", "sm_75")


def check(machine, gpus, *arguments):
    return machine.run("check", "-g", gpus, "--driver", "580", *arguments)


@pytest.mark.parametrize("objects", [1, 62, 63, 200])
def test_size_makes_no_library_of_a_broken_build(machine, objects):
    machine.write("libmine.so", program(*["sm_80"] * objects, "sm_90"))
    check(machine, "H100", "libmine.so").expect(1, "partial")


@pytest.mark.parametrize(
    "name",
    [
        "libcublas.so.13",
        "libcublas-3b81d170.so.11",
        "libcublasLt_static.a",
        "cublasLt64_13.dll",
        "libcudnn_cnn.so.9",
        "curand64_10.dll",
    ],
)
def test_a_library_in_the_table_picks_its_code(machine, name):
    machine.write(name, PICKER)
    check(machine, "H100", "--strict", name).expect(0, "known to pick their code at run time")
    check(machine, "12.0", name).expect(1, "no flag of yours changes it")


@pytest.mark.parametrize(
    "name",
    ["libmine.so", "libcublas_wrapper.so", "cublas.o", "libcudnn_mine.so", "cublas", "libcuda.a"],
)
def test_a_like_name_is_not_in_the_table(machine, name):
    machine.write(name, PICKER)
    check(machine, "H100", name).expect(1, "partial", "rebuild with")


def test_a_stray_container_does_not_stand_for_the_general_code(machine):
    machine.write("libcublas.so.12", program("sm_70 sm_80 sm_90", "sm_100"))
    check(machine, "B200", "libcublas.so.12").expect(1, "fails")
    machine.write("libcublas.so.12", program("sm_70 sm_80 sm_90 compute_90", "sm_100"))
    check(machine, "B200", "libcublas.so.12").expect(0, "jit")


def test_nothing_is_assumed_where_all_of_it_loads(machine):
    machine.write("app", program("sm_90a", "sm_80 sm_90"))
    assert check(machine, "H100", "--strict", "-f", "json", "app").expect(0).codes == []


@pytest.mark.parametrize("targets", ["sm_90a", "sm_90a compute_90a compute_90"])
def test_code_for_one_chip_is_not_told_to_rebuild(machine, targets):
    machine.write("app", program(targets))
    result = check(machine, "H100,RTX 5090", "app")
    assert "built for sm_90a alone" in result.said
    assert "120" not in result.said


def test_required_features(machine):
    machine.write("plain", program("sm_90"))
    machine.write("one-source", program("sm_90", "sm_90a"))
    machine.write("libs/libcublas.so.13", program("sm_90"))
    result = check(machine, "H100", "--require", "wgmma", "plain")
    result.expect(1, "loads sm_90, which lacks the required feature wgmma", "code=sm_90a")
    check(machine, "H100", "--require", "wgmma", "one-source", "libs").expect(0)
    check(machine, "H100", "--require", "bf16", "plain").expect(0)


def test_no_flag_gives_a_gpu_a_feature_that_it_lacks(machine):
    machine.write("app", program("sm_80 sm_90"))
    result = check(machine, "A100", "--require", "wgmma", "app").expect(1, "keep it off A100")
    assert "rebuild" not in result.said
    result = check(machine, "A100,H100", "--require", "wgmma", "app")
    result.expect(1, "keep it off A100", "for the others, rebuild with", "code=sm_90a")


def test_only_files_with_the_same_code_share_a_verdict(machine):
    machine.write("b/one.o", program("sm_90"))
    machine.write("b/two.o", program("sm_90"))
    machine.write("b/zero.o", program("sm_80"))
    files = check(machine, "H100", "-f", "json", "b").json["files"]
    assert [(file["path"], file["groups"][0]["verdict"]) for file in files] == [
        ("b/one.o", "native"),
        ("b/two.o", "native"),
        ("b/zero.o", "fails"),
    ]


def test_a_slimmed_file_promises_no_error_where_the_rest_still_loads(machine):
    machine.write("app", program("sm_80 sm_86 sm_90"))
    machine.run("slim", "-g", "A100", "app").expect(0)
    assert "it would see" not in check(machine, "A10", "app").expect(1, "lost its sm_86").said
    check(machine, "H100", "app").expect(1, "(209)")
