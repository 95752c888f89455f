"""Each project's own variable: what --for prints, and what exec sets and adds."""

import shlex

import pytest

PAIR = "-g A100,H100"
GENCODE = (
    "-gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90 "
    "-gencode=arch=compute_90,code=compute_90"
)
CMAKE_LIST = "-DCMAKE_CUDA_ARCHITECTURES=80-real;90"

# The project, the other arguments, the output, and what must be said besides.
ASSIGNMENTS = [
    ("amrex", PAIR, CMAKE_LIST, ""),
    ("amrex", "-g B200", "-DCMAKE_CUDA_ARCHITECTURES=100", ""),
    ("amrex-make", PAIR, "AMREX_CUDA_ARCH='8.0 9.0'", ""),
    ("bitsandbytes", PAIR, "-DCOMPUTE_CAPABILITY=80;90", ""),
    ("bitsandbytes", PAIR + " --ptx none", "-DCOMPUTE_CAPABILITY=80;90", "despite --ptx none"),
    ("candle", "-g A100,L40S", "CUDA_COMPUTE_CAP=80", "A100 (8.0) has no ready cubin"),
    ("candle", "-g H100 --require wgmma", "CUDA_COMPUTE_CAP=90", ""),
    ("ctranslate2", PAIR, "-DCUDA_ARCH_LIST=8.0;9.0+PTX", ""),
    ("ctranslate2", "-g B200", "-DCUDA_ARCH_LIST=9.0+PTX", "takes nothing above 90"),
    ("cutlass", PAIR, "-DCUTLASS_NVCC_ARCHS=80;90a", ""),
    ("CUTLASS", PAIR + " --variant plain", "-DCUTLASS_NVCC_ARCHS=80;90", ""),
    ("easybuild", PAIR, "--cuda-compute-capabilities=8.0,9.0", ""),
    ("easybuild", "-g L4 -f env", "export EASYBUILD_CUDA_COMPUTE_CAPABILITIES='8.9'", ""),
    ("flash-attention", "-g L40S,B300", "FLASH_ATTN_CUDA_ARCHS=80;100", "runs sm_100"),
    ("flash-attention", "-g T4,A100 --allow-uncovered", "FLASH_ATTN_CUDA_ARCHS=80", "T4 (7.5)"),
    ("flashinfer", PAIR + ",12.0", "FLASHINFER_CUDA_ARCH_LIST='8.0 9.0a 12.0f'", ""),
    ("flashinfer", "-g 12.0 --cuda 12.8", "FLASHINFER_CUDA_ARCH_LIST=12.0a", ""),
    ("ggml", PAIR, CMAKE_LIST, ""),
    ("llama.cpp", PAIR, CMAKE_LIST, ""),
    ("ggml", "-g 12.0,12.1 --minimal", "-DCMAKE_CUDA_ARCHITECTURES=120-real;121", ""),
    ("gpu-burn", PAIR, "COMPUTE=80", "A100 (8.0) has no ready cubin"),
    ("gromacs", PAIR, CMAKE_LIST, ""),
    ("hypre-configure", PAIR, "HYPRE_CUDA_SM='80 90'", ""),
    ("kokkos", "-g B300", "-DKokkos_ARCH_BLACKWELL103=ON", ""),
    ("kokkos", "-g L40S,A100", "-DKokkos_ARCH_AMPERE80=ON", ""),
    ("kokkos", "-g L40S", "-DKokkos_ARCH_ADA89=ON", ""),
    ("kokkos", PAIR + " --ptx 8.0", "-DKokkos_ARCH_AMPERE80=ON", "has no ready cubin"),
    ("lammps", PAIR + " --strict", "-DGPU_ARCH=sm_80", "CUDA_BUILD_MULTIARCH is left on"),
    ("llm.c", PAIR, "GPU_COMPUTE_CAPABILITY=80", "--for llm.c --gpu 'H100'"),
    ("magma-make", PAIR, "GPU_TARGET='sm_80 sm_90'", ""),
    ("magma-make", "-g A100", "GPU_TARGET='sm_80 sm_80'", ""),
    ("meson", PAIR, f"CUFLAGS='{GENCODE}'", ""),
    ("nccl", PAIR, f"NVCC_GENCODE='{GENCODE}'", ""),
    ("nix", PAIR, 'cudaCapabilities = [ "8.0" "9.0" ];', ""),
    ("nvhpc", PAIR, "-gpu=cc80,cc90", ""),
    ("opencv", PAIR, "-DCUDA_ARCH_BIN=8.0;9.0", "CUDA_ARCH_PTX"),
    ("sageattention", PAIR, "TORCH_CUDA_ARCH_LIST=8.0;9.0+PTX", ""),
    ("spack", PAIR, "cuda_arch=80,90", "a toolkit of its own"),
    ("tiny-cuda-nn", "-g A100,12.1", "TCNN_CUDA_ARCHITECTURES=80;120", "nothing above 120"),
    ("transformer-engine", "-g H100,B300", "NVTE_CUDA_ARCHS=90;100", ""),
    ("xgboost", PAIR, CMAKE_LIST, ""),
    ("torch-cmake", PAIR, "8.0;9.0+PTX", ""),
    ("flash-attention", "-g L40S -f env", "export FLASH_ATTN_CUDA_ARCHS='80'", ""),
    ("flash-attention", "-g L40S,H100 -f dotted --separator ,", "8.0,9.0", ""),
]

REFUSALS = [
    ("flash-attention", "-g T4,A100", 1, "T4 (7.5) is not served: flash-attention has nothing"),
    ("flash-attention", "-g 11.0", 1, "takes only 80, 90, 100 and 120"),
    ("sageattention", "-g T4,A100", 1, "T4 (7.5) is not served: SageAttention has nothing"),
    ("bitsandbytes", "-g H100 --require wgmma", 1, "no spelling for sm_90a"),
    ("bitsandbytes", PAIR + " --ptx 8.0", 2, "PTX only for its highest entry"),
    ("candle", PAIR, 1, "--for candle --gpu 'H100'"),
    ("candle", "-g H100,B200", 1, "--for candle --gpu 'B200'"),
    ("kokkos", PAIR + " --ptx 9.0", 2, "takes one architecture"),
    ("kokkos", "-g A100 -f env", 2, "-f env cannot hold"),
    ("torch", "-g A100 -f xla", 2, "-f xla cannot hold"),
    ("k2", PAIR, 2, "gpuarch exec --force"),
    ("kokos", PAIR, 2, "did you mean 'kokkos'?"),
]


def plan_for(machine, project, arguments):
    toolkit = [] if "--cuda" in arguments else ["--cuda", "13.0"]
    return machine.run(*toolkit, "--for", project, *shlex.split(arguments))


@pytest.mark.parametrize(("project", "arguments", "output", "phrase"), ASSIGNMENTS)
def test_assignment(machine, project, arguments, output, phrase):
    assert plan_for(machine, project, arguments).expect(0, phrase).out == output


@pytest.mark.parametrize(("project", "arguments", "status", "phrase"), REFUSALS)
def test_refusal(machine, project, arguments, status, phrase):
    assert plan_for(machine, project, arguments).expect(status, phrase).stdout == ""


@pytest.mark.parametrize(
    ("project", "archs"), [("candle", "CUDA_COMPUTE_CAP=80"), ("gpu-burn", "COMPUTE=80")]
)
def test_kernels_that_are_only_ptx_need_a_driver_that_reads_it(machine, project, archs):
    old_driver = ["-g", "A100", "--driver", "535.104.05"]
    for command in (["--for", project], ["check", "--archs", archs]):
        result = machine.run(*command, *old_driver, "--cuda", "12.6")
        result.expect(1, "PTX 8.5 is too new", "or build with CUDA 12.2 or older")
        assert "a cubin" not in result.said
        machine.run(*command, *old_driver, "--cuda", "12.2").expect(0)


def test_a_project_without_ptx_serves_no_gpu_past_its_toolkit(machine):
    machine.run("--for", "transformer-engine", "-g", "B200", "--cuda", "12.6").expect(1)


def test_the_lines_for_one_architecture_work(machine):
    machine.write(
        "gpuarch.yaml",
        "groups:\n- {name: old, gpu: A100}\n- {name: viz, gpu: L40S}\n- {name: new, gpu: H100}\n",
    )
    errors = machine.run("--cuda", "13.0", "--for", "kokkos").expect(1, "needs 2 builds").stderr
    lines = [shlex.split(line) for line in errors.splitlines() if line.startswith("  --for")]
    assert [line[2:] for line in lines] == [["--select", "old,viz"], ["--select", "new"]]
    switches = [machine.run("--cuda", "13.0", *line).expect(0).out for line in lines]
    assert switches == ["-DKokkos_ARCH_AMPERE80=ON", "-DKokkos_ARCH_HOPPER90=ON"]


def test_json_holds_what_the_project_builds(machine):
    report = plan_for(machine, "flash-attention", "-g L40S,B200 -f json").json
    assert [target["name"] for target in report["targets"]] == ["sm_80", "sm_100"]
    assert report["project"]["list"] == "80;100"


def test_every_listed_example_is_read_back(machine):
    page = machine.run("--for", "list").expect(0, "kokkos -DKokkos_ARCH_AMPERE80=ON").stdout
    assert max(map(len, page.splitlines())) <= 100
    projects = machine.run("--for", "list", "-f", "json").json["projects"]
    assert all(project["release"] for project in projects)
    examples = [project["example"] for project in projects if project["variable"]]
    assert len(examples) > 20
    for example in examples:
        if "..." not in example:
            machine.run("check", "-g", "A100", "--cuda", "13.0", f"--archs={example}").expect(0)


@pytest.fixture
def tools(machine):
    """Build tools that show their arguments and their environment."""
    for name in ("cmake", "make", "pip", "meson"):
        machine.write(f"../bin/{name}", '#!/bin/sh\necho "ARGUMENTS=$*"\nenv\n', executable=True)
    return machine


def run_exec(machine, line, **env):
    result = machine.run("exec", "--no-check", "--cuda", "13.0", *shlex.split(line), **env)
    result.seen = dict(line.split("=", 1) for line in result.stdout.splitlines())
    return result


def test_only_names_of_one_project_are_always_exported(tools):
    result = run_exec(tools, "-g T4,L40S,H100 --strict -- make").expect(0)
    assert {
        "TCNN_CUDA_ARCHITECTURES": "75;89;90",
        "FLASH_ATTN_CUDA_ARCHS": "80;90",
        "FLASHINFER_CUDA_ARCH_LIST": "7.5 8.9 9.0a",
        "NVTE_CUDA_ARCHS": "75;89;90",
        "AMREX_CUDA_ARCH": "7.5 8.9 9.0",
        "EASYBUILD_CUDA_COMPUTE_CAPABILITIES": "7.5,8.9,9.0",
    }.items() <= result.seen.items()
    generic = {"COMPUTE", "CUFLAGS", "CUDA_ARCH", "GPU_COMPUTE_CAPABILITY", "CUDA_COMPUTE_CAP"}
    assert not generic & set(result.seen)


@pytest.mark.parametrize(
    "command",
    ["cmake -S src -B b", "cmake -Ssrc", "cmake -G Ninja src -B b", "env X=1 cmake src", "cmake b"],
)
def test_a_recognised_cmake_project_gets_its_option(tools, command):
    tools.write("src/CMakeLists.txt", 'PROJECT (\r\n\t"bitsandbytes" LANGUAGES CXX)\r\n')
    tools.write("b/CMakeCache.txt", f"#\nCMAKE_HOME_DIRECTORY:INTERNAL={tools.work}/src\n")
    result = run_exec(tools, f"{PAIR} -- {command}")
    result.expect(0, "added -DCOMPUTE_CAPABILITY=80;90 for bitsandbytes (recognised by")
    assert result.seen["ARGUMENTS"].startswith("-DCOMPUTE_CAPABILITY=80;90 ")


@pytest.mark.parametrize(
    ("first_lines", "arguments"),
    [
        ("project(Kokkos)", "--build ."),
        ("project(Kokkos)", "-DKokkos_ARCH_VOLTA70=ON ."),
        ("project(KokkosKernels)", "."),
        ("# project(Kokkos)\nproject(mine)", "."),
    ],
)
def test_other_cmake_commands_get_no_option_of_a_project(tools, first_lines, arguments):
    tools.write("CMakeLists.txt", first_lines)
    given = run_exec(tools, f"{PAIR} -- cmake {arguments}").expect(0).seen["ARGUMENTS"]
    assert given.removeprefix(f"{CMAKE_LIST} ") == arguments


def test_no_option_is_put_among_the_arguments_of_another_program(tools):
    tools.write("CMakeLists.txt", "project(bitsandbytes)")
    tools.write("build.sh", '#!/bin/sh\necho "ARGUMENTS=$*"\n', executable=True)
    result = run_exec(tools, f"{PAIR} -- ./build.sh cmake").expect(0, "cannot add its option")
    assert result.seen["ARGUMENTS"] == "cmake"


def test_a_generic_name_is_set_only_for_its_project(tools):
    tools.write("burn/Makefile", "gpu_burn: driver.o\n")
    assert "COMPUTE" not in run_exec(tools, f"{PAIR} -- make").seen
    result = run_exec(tools, f"{PAIR} -- make -C burn").expect(0, "set COMPUTE=80 for gpu-burn")
    assert (result.seen["COMPUTE"], result.seen["CUDAARCHS"]) == ("80", "80-real;90")
    assert run_exec(tools, f"{PAIR} --for gpu-burn -- make").seen["COMPUTE"] == "80"


@pytest.mark.parametrize(
    "command",
    [
        "pip install Flash.Attn==2.8.3",
        "pip install -e flash[dev]",
        "pip install git+ssh://git@example.org/someone/flash-attention.git@v2.8",
        "sh -c 'cd flash && pip install .'",
    ],
)
def test_a_project_that_cannot_serve_the_fleet_is_not_started(tools, command):
    tools.write("flash/setup.py", 'archs = os.getenv("FLASH_ATTN_CUDA_ARCHS", "80")\n')
    assert run_exec(tools, f"-g T4 -- {command}").expect(1, "has nothing for it").stdout == ""
    run_exec(tools, "-g T4 -- pip install other").expect(0)
    run_exec(tools, "-g T4 -- pip uninstall flash-attn").expect(0)
    run_exec(tools, "-g T4 -- make ATTENTION=flash-attn").expect(0)


def test_flags_of_the_user_are_kept(tools):
    tools.write("meson.build", "project('a', 'cuda')\n")
    result = run_exec(tools, f"{PAIR} -- meson setup b", CUFLAGS="-O3")
    assert result.seen["CUFLAGS"] == f"-O3 {GENCODE}"


def test_what_cannot_be_set_is_said(tools):
    tools.write("CMakeLists.txt", "project(k2)")
    run_exec(tools, f"{PAIR} -- cmake .").expect(0, "it has a fixed list", "--force -- cmake .")
    result = run_exec(tools, "-g A100 --for kokkos --strict -- sh -c cmake")
    result.expect(1, "cannot add the option of Kokkos", "$(gpuarch --for kokkos)")
