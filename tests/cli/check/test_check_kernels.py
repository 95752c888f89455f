"""How `check` reports kernels, source files and entries that it does not know."""

import subprocess

import pytest
from fatbins import container, container_of, entry, program
from packages import SITE, diagnostics, pip_files, pip_install
from scans import zipped

FLAWED = program(
    container_of(
        entry("sm_80", {"_Z5scalePf": "empty", "guard": "traps"}, source="math.cu"),
        entry("sm_90", dict.fromkeys(["_Z5scalePf", "guard", "late"], "works"), source="math.cu"),
    )
)


def check(machine, *arguments, gpus="A100,H100"):
    return machine.run("check", "-g", gpus, "--driver", "580", *arguments)


def counts(result):
    (file,) = result.json["files"]
    return [(group["empty_kernels"], group["absent_kernels"]) for group in file["groups"]]


def test_own_kernels_are_named_in_a_warning(machine):
    machine.write("app", FLAWED)
    result = check(machine, "app").expect(0, "warning: app: the code for A100 (8.0) lacks the body")
    result.expect(0, "scale(float*), from math.cu, is empty in sm_80; sm_90 has its body")
    result.expect(0, "guard, from math.cu, only traps", "late, from math.cu, is absent")
    assert counts(check(machine, "-f", "json", "app")) == [(2, 1), (0, 0)]
    check(machine, "--strict", "app").expect(1)
    check(machine, "--strict", "app", gpus="H100").expect(0)


def test_groups_that_load_the_same_code_share_a_warning(machine):
    machine.write("app", FLAWED)
    result = check(machine, "-f", "json", "app", gpus="A100,A10")
    (warning,) = diagnostics(result, "empty-kernel")
    assert "A100 (8.0) and A10 (8.6)" in warning["message"]


@pytest.mark.parametrize(("name", "severity"), [("demo", "warning"), ("xformers", "note")])
def test_published_kernels_are_looked_at_only_on_request(machine, name, severity):
    pip_install(machine, name, "1.0", {"demo/_C.so": FLAWED})
    assert counts(check(machine, "-f", "json", "--strict", "venv").expect(0)) == [(None, None)] * 2
    result = check(machine, "-f", "json", "--kernels", "venv").expect(0)
    assert counts(result) == [(2, 1), (0, 0)]
    assert [entry["severity"] for entry in diagnostics(result, "empty-kernel")] == [severity]


def test_the_kernels_of_a_named_wheel_are_looked_at(machine):
    wheel = "demo-1.0-py3-none-manylinux_2_28_x86_64.whl"
    machine.write(wheel, zipped(pip_files("demo", "1.0", {"demo/_C.so": FLAWED})))
    check(machine, "--strict", wheel).expect(1, "scale(float*), from math.cu, is empty")


@pytest.mark.parametrize(
    ("name", "body", "status"),
    [("_Z5scalePf", "empty", 1), ("_Z5scalePf", "traps", 1), ("_Z7warm_upv", "empty", 0)],
)
def test_a_kernel_without_a_body_in_its_only_target(machine, name, body, status):
    machine.write("app", program(container_of(entry("sm_80", {name: body}))))
    result = check(machine, "--strict", "app", gpus="A100").expect(status)
    assert ("no other target has its body" in result.said) == bool(status)


GUARDED_SOURCE = """
__global__ void scale(float *x) {
#if __CUDA_ARCH__ >= 890
    *x *= 2;
#endif
}
__global__ void guard(float *x) {
#if __CUDA_ARCH__ >= 890
    *x += 2;
#else
    __trap();
#endif
}
"""


@pytest.mark.parametrize(("virtual", "bodiless"), [("compute_80", 2), ("compute_89", 0)])
def test_a_real_cubin_has_what_its_virtual_architecture_has(machine, virtual, bodiless):
    machine.write("fp8.cu", GUARDED_SOURCE)
    gencode = f"-gencode=arch={virtual},code=sm_89"
    machine.use_real_tools().call("nvcc", "-fatbin", gencode, "fp8.cu").expect(0)
    status = int(bodiless > 0)
    result = check(machine, "--strict", "-f", "json", "fp8.fatbin", gpus="L4").expect(status)
    assert len(result.json["files"][0]["groups"][0]["bodiless_kernels"]) == bodiless
    result = check(machine, "--require", "fp8", "fp8.fatbin", gpus="L4").expect(status)
    assert ("sm_89, compiled from compute_80" in result.said) == bool(status)


def test_own_code_is_looked_at_wherever_it_is_installed(machine):
    pip_install(machine, "demo", "1.0", {"demo/_C.so": FLAWED})
    machine.write(f"{SITE}/demo-1.0.dist-info/direct_url.json", '{"vcs_info": {}}')
    check(machine, "venv").expect(0, "warning: demo/_C.so: the code for A100")
    machine.write("prefix/lib/libmine.so", FLAWED)
    check(machine, "prefix").expect(0, "warning: prefix/lib/libmine.so: the code for A100")


def test_a_long_list_is_cut_unless_it_is_asked_for(machine):
    names = [f"kernel{number}" for number in range(8)]
    entries = [entry("sm_80", dict.fromkeys(names, "empty"))]
    entries.append(entry("sm_90", dict.fromkeys(names, "works")))
    machine.write("app", program(container_of(*entries)))
    assert (
        check(machine, "app").expect(0, "and 3 more, which --kernels").said.count("is empty") == 5
    )
    assert check(machine, "--kernels", "app").said.count("is empty") == 8


def test_a_partial_verdict_names_its_source_files(machine):
    good = container_of(entry("sm_80", source="good.cu"), entry("sm_90", source="good.cu"))
    machine.write("app", program(good, container_of(entry("sm_90", source="stale.cu"))))
    result = check(machine, "app").expect(1, "source files that lack code for it: stale.cu")
    assert "good.cu" not in result.said


@pytest.mark.parametrize("name", ["app", "libcublas.so.13"])
def test_an_unknown_entry_is_never_a_clean_pass(machine, name):
    machine.write(name, program("sm_80 sm_90 unknown_90"))
    check(machine, name).expect(0, "warning:", "of unknown kind")
    machine.write(name, program("unknown_80 unknown_90"))
    check(machine, name).expect(1, "of unknown kind")


def link_library(machine, size):
    """A library with GPU code and this many bytes of zeros, which take no room in the file."""
    machine.write("code.fatbin", container("sm_80 sm_90"))
    code = '.section .nv_fatbin,"a"\n.incbin "code.fatbin"\n'
    machine.write("big.s", f"{code}.bss\n.skip {size}\n")
    command = ["cc", "-shared", "-nostdlib", "big.s", "-o", "libbig.so"]
    subprocess.run(command, cwd=machine.work, check=True)


@pytest.mark.parametrize(("size", "is_near"), [(1_600_000_000, False), (1_900_000_000, True)])
def test_a_library_near_the_link_limit(machine, size, is_near):
    link_library(machine, size)
    result = check(machine, "libbig.so").expect(0)
    assert ("it takes 1.90 GB" in result.said, "warning" in result.said) == (is_near, is_near)
