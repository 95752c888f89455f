"""Which compiler each kind of build takes, and what is said when that is not the planned one."""

import json

import pytest

H100 = ["-g", "H100", "--driver", "580", "--verify", "none"]
CLANG = """#!/bin/sh
case $* in
--version) echo "Some clang version 17.0.6" ;;
*-fsyntax-only*) [ -z "$FAKE_HEADERS" ] || { echo "a.h:1: error: $FAKE_HEADERS"; exit 1; } ;;
*=sm_[78]*) echo ' "-target-cpu" "sm_70" "-target-cpu" "sm_80" "-target-cpu" "sm_86" IMAGES' ;;
*) echo "error: unsupported CUDA gpu architecture" ;;
esac
"""
WITH_PTX = CLANG.replace("IMAGES", "--image=profile=compute_80")
WITHOUT_PTX = CLANG.replace("IMAGES", "--image3=kind=elf,sm=80")


def add(machine, release, name):
    return machine.add_toolkit(release, "80 90", name=name, on_path=False)


def test_cmakes_order(machine):
    def chosen():
        return machine.run(*H100, "-f", "cmake-json").expect(0).json["toolkit"]["version"]

    machine.env["CUDA_HOME"] = str(add(machine, "12.0", "home1"))
    assert chosen() == "12.0"
    machine.run(*H100, "-f", "cudaarchs").expect(0, "where CMake does not look", "set CUDACXX=")
    machine.env["CUDA_PATH"] = str(add(machine, "12.1", "path1"))
    assert chosen() == "12.1"
    add(machine, "12.2", "sysroot/usr")
    assert chosen() == "12.2"
    machine.add_toolkit("12.3", "90")
    assert chosen() == "12.3"
    machine.env["CMAKE_PREFIX_PATH"] = f"/nowhere:{add(machine, '12.4', 'prefix')}"
    assert chosen() == "12.4"
    beside = add(machine, "12.5", "beside")
    machine.env["CXX"] = str(machine.write(beside / "bin/g++", "", executable=True))
    assert chosen() == "12.5"
    machine.run(*H100).expect(0, "planned for CUDA 12.3", "CMake would take CUDA 12.5")
    machine.env["CUDACXX"] = str(add(machine, "12.6", "named") / "bin/nvcc")
    assert chosen() == "12.6"


def test_exec_of_cmake_plans_for_the_nvcc_that_cmake_takes(machine):
    machine.add_toolkit()
    machine.write("../bin/cmake", '#!/bin/sh\necho "$CUDAARCHS"\n', executable=True)
    prefix = machine.add_toolkit("12.4", "70", name="prefix", on_path=False)
    command = ["exec", "-g", "V100", "--verify", "none", "--no-check", "cmake"]
    assert machine.run(*command, CMAKE_PREFIX_PATH=prefix).expect(0).out == "70"


@pytest.mark.parametrize("command", ["{}", "ccache {}", "'{}' -O2"])
def test_pytorch_nvcc(machine, command):
    machine.add_toolkit()
    old = machine.add_toolkit("12.4", "70", name="old", on_path=False)
    machine.env["PYTORCH_NVCC"] = command.format(old / "bin/nvcc")
    plan = ["-g", "V100", "--verify", "none", "-f", "torch"]
    assert machine.run(*plan).expect(0).out == "7.0+PTX"
    machine.run(*plan, PYTORCH_NVCC="/gone/nvcc").expect(3, "PYTORCH_NVCC points to /gone/nvcc")


def test_a_stated_release_is_compared_with_the_real_one(machine):
    machine.add_toolkit()
    machine.write("gpuarch.yaml", "groups: [{gpu: H100, driver: 535}]\npolicy: {cuda: '12.4'}")
    differs = "planned for the stated CUDA 12.4, but a build on this machine takes CUDA 13.0"
    machine.run().expect(0, f"note: {differs}")
    assert "a build on this machine" not in machine.run("--cuda", "12.4").expect(0).said
    machine.run("exec", "true").expect(0, f"warning: {differs}")
    machine.run("exec", "--strict", "true").expect(1)
    add(machine, "12.4", "sysroot/usr/local/cuda-12.4")
    machine.run("exec", "--strict", "--no-check", "nvcc", "--version").expect(0, "release 12.4")


def test_clang_builds_what_both_it_and_the_toolkit_know(machine):
    machine.env["CUDACXX"] = str(machine.write("clang++", WITH_PTX, executable=True))
    plan = ["-g", "3090,H100", "--driver", "580", "-f", "cudaarchs"]
    machine.run(*plan).expect(3, "clang++ needs a CUDA toolkit")
    machine.add_toolkit()
    for _ in ("asked", "from the cache"):
        result = machine.run(*plan).expect(0, "clang 17 has no target sm_90; use a newer clang")
        assert result.out == "86"


def test_cmake_gets_no_ptx_from_a_clang_that_must_be_asked(machine):
    machine.add_toolkit()
    machine.env["CUDACXX"] = str(machine.write("clang++", WITHOUT_PTX, executable=True))
    refused = machine.run("-g", "3090,H100", "-f", "cudaarchs").expect(1, "under CMake no PTX")
    assert "Toolkits" not in refused.said
    machine.run("check", "-g", "H100", "--archs", "86").expect(1)
    machine.run("-g", "3090", "-f", "cudaarchs").expect(0, "no PTX for future GPUs")
    machine.run("-g", "3090,H100", "-f", "clang").expect(0, "--cuda-include-ptx=sm_86")


def test_a_clang_that_fails_on_the_headers_verifies_nothing(machine):
    machine.add_toolkit()
    plan = ["-g", "A100", "--nvcc", machine.write("clang++", WITH_PTX, executable=True)]
    failed = machine.run(*plan, "-f", "json", FAKE_HEADERS="no texture").expect(0, "no texture")
    assert {target["verified"] for target in failed.json["targets"]} == {"no"}
    assert machine.run(*plan, "-f", "json").json["targets"][0]["verified"] == "compiled"
    machine.run(*plan).expect(0, "use -f clang")
    machine.run("-g", "A100", "-f", "clang").expect(0, "no clang was asked")


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"NVCC_PREPEND_FLAGS": " -ccbin=conda-c++", "NVCC_CCBIN": "other-c++"}, "conda-c++"),
        ({"NVCC_PREPEND_FLAGS": "-ccbin conda-c++", "CUDAHOSTCXX": "other-c++"}, "other-c++"),
        ({"NVCC_APPEND_FLAGS": "--compiler-bindir conda-c++", "CUDAHOSTCXX": "gcc"}, "conda-c++"),
    ],
)
def test_the_host_compiler_is_the_one_that_nvcc_takes(machine, variables, named):
    machine.add_toolkit()
    for name in ("gcc", "conda-c++", "other-c++"):
        machine.write(f"../bin/{name}", f"#!/bin/sh\necho {name} 12.1\n", executable=True)
    machine.run("doctor", **variables).expect(0, f"{named} 12.1")


def add_old_toolkit(machine):
    """One that alone can serve a V100, and that nothing in the environment leads to."""
    machine.add_toolkit()
    for name in ("cmake", "make", "pip"):
        machine.write(f"../bin/{name}", '#!/bin/sh\necho "$CUDAARCHS"\n', executable=True)
    return machine.add_toolkit("12.4", "70 90", name="old", on_path=False)


@pytest.mark.parametrize(
    "command",
    [
        ["cmake", "-DCMAKE_CUDA_COMPILER:FILEPATH={}/bin/nvcc", "-B", "new"],
        ["cmake", "-Bconfigured"],
        ["cmake", "configured"],
        ["cmake", "--build", "configured"],
        ["cmake", "--preset", "old"],
        ["cmake", "--toolchain", "old.cmake", "-B", "new"],
        ["cmake", "-DCMAKE_TOOLCHAIN_FILE=old.cmake"],
        ["cmake", "-DCMAKE_CUDA_COMPILER=clang++", "-DCUDAToolkit_ROOT={}"],
        ["cmake", "--build", "with-clang"],
        ["cmake", "-D", "CUDA_TOOLKIT_ROOT_DIR={}"],
        ["make", "-C", "with-find-cuda"],
        ["make", "-C", "configured"],
        ["make", "NVCC=ccache {}/bin/nvcc"],
        ["make", "CUDA_HOME={}"],
        ["env", "CUDACXX={}/bin/nvcc", "cmake"],
        ["env", "PATH=../bin:{}/bin", "make"],
        ["sh", "-c", "CUDA_HOME={} pip install ."],
    ],
    ids=" ".join,
)
def test_exec_plans_for_the_compiler_that_its_command_names(machine, command):
    old = add_old_toolkit(machine)
    machine.write("configured/CMakeCache.txt", f"CMAKE_CUDA_COMPILER:FILEPATH={old}/bin/nvcc\n")
    machine.write("old.cmake", f'# The site\'s.\nSET (CMAKE_CUDA_COMPILER "{old}/bin/nvcc")\n')
    machine.write("../bin/clang++", WITH_PTX, executable=True)
    machine.write("with-find-cuda/CMakeCache.txt", f"#\nCUDA_TOOLKIT_ROOT_DIR:PATH={old}\n")
    machine.write("with-clang/CMakeCache.txt", "CMAKE_CUDA_COMPILER:STRING=clang++\n")
    compiles = [{"file": "k.cu", "command": f"clang++ --cuda-path={old} -c k.cu"}]
    machine.write("with-clang/compile_commands.json", json.dumps(compiles))
    preset = {"name": "old", "cacheVariables": {"CMAKE_CUDA_COMPILER": f"{old}/bin/nvcc"}}
    machine.write("CMakePresets.json", json.dumps({"configurePresets": [preset]}))
    words = [word.format(old) for word in command]
    result = machine.run("exec", "-g", "V100", "--verify", "none", "--no-check", "--", *words)
    assert result.expect(0).out == "70"


def test_a_command_that_overrules_the_chosen_toolkit_is_told(machine):
    old = add_old_toolkit(machine)
    machine.write("b/CMakeCache.txt", f"CMAKE_CUDA_COMPILER:FILEPATH={old}/bin/nvcc\n")
    run = ["exec", *H100, "--no-check", "--cuda", "13.0", "--", "cmake", "-B", "b"]
    machine.run(*run).expect(0, "planned for CUDA 13.0, but the build takes CUDA 12.4")
    assert "12.4" not in machine.run(*run, "--fresh").expect(0).said


def test_nvcc_may_be_named_by_its_folder(machine):
    old = add_old_toolkit(machine)
    machine.run("explain", *H100, "--nvcc", old / "bin").expect(0, "CUDA 12.4")


def test_pytorch_of_another_toolkit_is_no_fault_of_a_cmake_build(machine):
    add_old_toolkit(machine)
    machine.add_torch("2.9.0", "12.8")
    strict = ["exec", *H100, "--strict", "--no-check", "--"]
    machine.run(*strict, "cmake", ".").expect(0, "across major versions")
    machine.run(*strict, "pip", "install", ".").expect(1, "across major versions")


def test_exec_takes_the_pytorch_beside_the_pip_that_it_runs(machine):
    machine.add_toolkit()
    machine.add_torch("2.9.0", "12.8")
    machine.env["VIRTUAL_ENV"] = str(machine.work / "elsewhere")
    machine.write("venv/bin/pip", "#!/bin/sh\n", executable=True)
    result = machine.run("exec", *H100, "--no-check", "--", "venv/bin/pip", "install", ".")
    result.expect(0, "PyTorch 2.9.0 was built with CUDA 12.8")
