from pathlib import Path

import pytest
from machine import program, tool
from projects import KERNEL, PROGRAMS, build_program, gencode


def verdict(machine, path, gpu="H100"):
    result = machine.run("check", "-g", gpu, "--driver", "580.178.04", "-f", "json", path)
    return result.json["files"][0]["groups"][0]["verdict"]


@pytest.mark.parametrize(("first", "second", "link", "options", "expected"), PROGRAMS)
def test_whole_programs(machine, first, second, link, options, expected):
    machine.use_real_tools()
    build_program(machine, first, second, link, *options.split())
    if "release 13.0" in machine.call("nvcc", "--version").out or "compute" not in first:
        assert verdict(machine, "app") == expected
    else:
        assert verdict(machine, "app") == "fails"  # its PTX is too new for this driver


@pytest.mark.parametrize(
    ("release", "targets", "options", "expected"),
    [
        ("13.2", "sm_80 compute_80", [], "fails"),
        ("13.2", "sm_90", [], "native"),
        ("12.0", "sm_80 compute_80", ["-Xfatbin=-compress-all"], "jit"),
    ],
)
def test_other_toolkits(machine, release, targets, options, expected):
    machine.use_real_tools(tool(f"cuda-{release}/bin/nvcc"))
    build_program(machine, targets, targets, targets, *options)
    assert verdict(machine, "app") == expected
    old_driver = machine.run("check", "-g", "H100", "--driver", "470.82.01", "app")
    old_driver.expect(1, f"too old for CUDA {release}")


@pytest.mark.parametrize(("first", "expected"), [("sm_86", "fails"), ("sm_80", "partial")])
def test_code_that_fits_the_gpu_but_not_the_device_link(machine, first, expected):
    build_program(machine.use_real_tools(), first, "sm_86", "sm_80", "-rdc=true")
    assert verdict(machine, "app", "A10") == expected
    machine.run("check", "-g", "A10", "app").expect(1, "link was for sm_80", "for sm_86", "(500)")


def test_every_kind_of_output(machine):
    machine.use_real_tools().write("a.cu", KERNEL)
    machine.write("host.cu", "int only_host() { return 1; }\n")
    machine.shell(
        "nvcc -cubin -arch=sm_90a a.cu; nvcc -ptx -arch=compute_100f a.cu;"
        f"nvcc -c -Xcompiler -fPIC {gencode('sm_90')[0]} a.cu; nvcc -c -Xcompiler -fPIC host.cu;"
        "ar rc liba.a a.o host.o; nvcc -shared a.o host.o -o liba.so; strip liba.so"
    ).expect(0)
    held = {
        name: machine.held_by(name) for name in ("a.cubin", "a.ptx", "a.o", "liba.a", "liba.so")
    }
    assert list(held.values()) == ["sm_90a", "compute_100f", "sm_90", "sm_90", "sm_90"]
    machine.run("check", "-g", "H100", "host.o").expect(1, "no GPU code")


def test_pointers_that_the_linker_leaves_to_relocations(machine):
    program("ld.lld")
    machine.use_real_tools(tool("cuda-12.0/bin/nvcc"))
    targets = "sm_80 compute_80"
    build_program(machine, targets, targets, targets, "-rdc=true", "-Xcompiler=-fuse-ld=lld")
    assert verdict(machine, "app") == "jit"


@pytest.mark.parametrize("name", "cublas cublasLt cufft cusparse cusolver nccl".split())
def test_nvidias_own_libraries(machine, name):
    folders = ["/usr/local/cuda/lib64", "/usr/lib/x86_64-linux-gnu"]
    found = [path for folder in folders for path in Path(folder).glob(f"lib{name}.so.*")]
    if not found or not Path("/usr/local/cuda/lib64/libcudart.so.13").exists():
        pytest.skip(f"needs lib{name} of CUDA 13")
    assert verdict(machine, found[0]) == "native"
    assert verdict(machine, found[0], "V100") == "fails"
