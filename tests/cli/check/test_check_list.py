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
        ("-arch=compute_80 -code=sm_80", "sm_80"),
        ("--offload-arch=sm_75,sm_80 --no-offload-arch=sm_75", "sm_80"),
        ("--offload-arch=sm_80 --cuda-include-ptx=all --no-cuda-include-ptx=sm_80", "sm_80"),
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
        ("arch=compute_52,code=sm_80", "Unsupported gpu architecture 'compute_52'"),
        ("compute_52:sm_80", "Unsupported gpu architecture 'compute_52'"),
        ("-arch=sm_80 -code=sm_90", "not valid for nvcc"),
        ("--offload-arch=sm_80 --no-offload-arch=sm_80 --offload-arch=sm_90", "is not served"),
        ("--offload-arch=sm_80 --offload-arch=sm_107", "not a target that clang knows"),
        ("compute_80:sm_80;compute_88:sm_88", "not a target that rules_cuda knows"),
        ("sm_80,sm_100f", "not a target that XLA knows"),
        ("FLASH_ATTN_CUDA_ARCHS=80-real;90", "not valid for flash-attention"),
        ("FLASH_ATTN_CUDA_ARCHS=80;86", "flash-attention takes only 80, 90"),
        ("TCNN_CUDA_ARCHITECTURES=80;90a", "tiny-cuda-nn has no spelling for sm_90a"),
        ("-DKokkos_ARCH_AMPERE80=ON -DKokkos_ARCH_HOPPER90=ON", "Kokkos takes one"),
        ("-DCMAKE_CUDA_ARCHITECTURES=7.5;8.0", "not valid for CMake"),
        ("CUDAARCHS=80,90", "not valid for CMake"),
        ("TORCH_CUDA_ARCH_LIST=native", "whatever GPU the build machine has"),
        ("OFF", "leaves nvcc's default"),
        ("native", "whatever GPU the build machine has"),
        ("-arch=sm_80 -gencode=arch=compute_86,code=sm_80", "not valid for nvcc"),
    ],
)
def test_entries_that_would_stop_the_build(machine, archs, phrase):
    check(machine, archs, "A100", "--cuda", "13.0").expect(1, phrase)


@pytest.mark.parametrize(
    ("archs", "reader", "listed"),
    [
        ("5.3,6.2,7.2", "dotted", "sm_53 sm_62 sm_72"),
        ("Volta70", "kokkos", "sm_70 compute_70"),
        ("-DKokkos_ARCH_ZEN3=ON -DKokkos_ARCH_VOLTA70=ON", "kokkos", "sm_70 compute_70"),
        ("+cuda cuda_arch=70,90a", "spack", "sm_70 compute_70 sm_90a compute_90a"),
        ("sm_60 sm_75", "names", "sm_60 sm_75"),
        ("['sm_70', 'compute_75']", "names", "sm_70 compute_75"),
        ("-gpu=cc70,cc80,managed", "nvhpc", "sm_70 sm_80"),
        ("cc70", "nvhpc", "sm_70"),
        ("--cuda-compute-capabilities=7.0,9.0a", "easybuild", "sm_70 sm_90a"),
        ('config.cudaCapabilities = [ "7.0" "8.0" ];', "nix", "sm_70 sm_80 compute_80"),
        ("export FLASH_ATTN_CUDA_ARCHS='80;100'", "flash-attention", "sm_80 sm_100"),
        ("FLASHINFER_CUDA_ARCH_LIST=8.0 9.0 12.0a", "flashinfer", "sm_80 sm_90a sm_120a"),
        ('-DCOMPUTE_CAPABILITY:STRING="70;80"', "bitsandbytes", "sm_70 sm_80 compute_80"),
        ("CUDA_ARCH=70 80", "amrex-make", "sm_70 sm_80"),
        ("-D CUDA_ARCH_BIN=7.0,7.5 -D CUDA_ARCH_PTX=7.5", "opencv", "sm_70 sm_75 compute_75"),
        ('-DCUDA_ARCH_BIN=7.0 -DCUDA_ARCH_PTX=""', "opencv", "sm_70"),
        ("CUDA_ARCH_PTX=7.0", "opencv", "compute_70"),
        ("COMPUTE=7.5", "gpu-burn", "compute_75"),
        ("TF_CUDA_COMPUTE_CAPABILITIES=9.0,10.0", "xla", "sm_90 compute_90 sm_100"),
        ("TORCH_CUDA_ARCH_LIST=Hopper", "torch", "sm_90 compute_90"),
        ("-DTORCH_CUDA_ARCH_LIST=Hopper 10.0f", "torch-cmake", "sm_90 sm_100f"),
    ],
)
def test_the_spelling_tells_the_reader(machine, archs, reader, listed):
    report = check(machine, archs, "V100", "--cuda", "12.9").json
    assert (report["format"], report["listed"]) == (reader, listed.split())
    assert "rejected-entry" not in [entry["code"] for entry in report["diagnostics"]]


def test_for_names_the_reader(machine):
    assert check(machine, "80", "H100", "--for", "numbers").expect(1).json["corrected"] == "90"
    check(machine, "80", "H100", "--for", "cudaarchs").expect(0, "jit")
    check(machine, "Hopper", "B200", "--for", "torch").expect(0, "jit")
    check(machine, "Hopper", "B200", "--for", "torch-cmake").expect(1)
    check(machine, "8.0,9.0", "A100", "--torch", "2.9").expect(1, "Unknown CUDA arch")
    assert "reader-assumed" in check(machine, "8.0,9.0", "A100").expect(0).codes


def test_a_named_variable_is_corrected_whole(machine):
    corrected = check(machine, "cuda_arch=90a", "A100,H100").expect(1).json["corrected"]
    assert corrected == "cuda_arch=80,90"


@pytest.mark.parametrize(
    ("typed", "corrected"),
    [
        ("TORCH_CUDA_ARCH_LIST='8.0;9.0a'", "TORCH_CUDA_ARCH_LIST='7.5;8.0;9.0+PTX'"),
        ('TORCH_CUDA_ARCH_LIST="8.0 9.0"', "TORCH_CUDA_ARCH_LIST='7.5 8.0 9.0+PTX'"),
        ("TARGETS='75 80'", "TARGETS='75 80 90'"),
        ("-DCMAKE_CUDA_ARCHITECTURES=90", "-DCMAKE_CUDA_ARCHITECTURES='75-real;80-real;90'"),
    ],
)
def test_the_corrected_list_can_be_pasted_where_the_typed_one_stood(machine, typed, corrected):
    assert check(machine, typed, "T4,A100,H100").expect(1).json["corrected"] == corrected
    check(machine, corrected, "T4,A100,H100").expect(0)


def test_a_toolkit_that_is_too_old_for_the_list(machine):
    result = machine.run("check", "--archs", "120", "--cuda", "12.4", "-g", "RTX 5090")
    result.expect(1, "fix: use CUDA 12.8", "fleet: 90 It gives RTX 5090 only PTX")


def test_features_come_from_the_virtual_architecture(machine):
    result = check(machine, "arch=compute_90,code=sm_90a", "H100", "--require", "wgmma")
    result.expect(1, "compiled from compute_90, which lacks the required feature wgmma")


@pytest.mark.parametrize(
    ("archs", "more", "torch"),
    [
        ("100f-real", [], "10.0a;10.3a"),
        ("100f-real", ["--torch", "2.9"], "10.0f"),
        ("all-major", [], "7.5;8.0;9.0;10.0;11.0;12.0+PTX"),
        ("native", [], "10.0;10.3+PTX"),
    ],
)
def test_the_list_is_respelled_for_the_cmake_files_of_torch(machine, archs, more, torch):
    assert check(machine, archs, "B200,B300", "--cuda", "13.0", *more).json["torch"] == torch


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


@pytest.mark.parametrize(
    ("line", "built"),
    [
        ("nvcc -arch=sm_80 -cubin a.cu", "sm_80"),
        ("-gencode arch=compute_80,code=sm_80 # -gencode arch=compute_90,code=sm_90", "sm_80"),
        ('ENV TORCH_CUDA_ARCH_LIST="8.0 8.6"', "sm_80 sm_86"),
        ('set(CMAKE_CUDA_ARCHITECTURES 80-real "86-real" CACHE STRING "") # 90', "sm_80 sm_86"),
    ],
)
def test_a_pasted_line_gives_what_it_would_build(machine, line, built):
    result = machine.run("check", "-g", "H100", "--cuda", "13.0", f"--archs={line}").expect(1)
    assert f"Targets  {built} (as" in result.stdout


@pytest.mark.parametrize(
    ("line", "reader"),
    [
        ('TORCH_CUDA_ARCH_LIST="8.0 9.0" pip install .', "torch"),
        ("MAX_JOBS=4 TORCH_CUDA_ARCH_LIST=8.0 9.0 python3 setup.py install", "torch"),
        ("ENV TORCH_CUDA_ARCH_LIST 8.0 9.0", "torch"),
        ("ENV A=1 \\\r\n    TORCH_CUDA_ARCH_LIST='8.0;9.0' \\\r\n    B=2", "torch"),
        ("$env:TORCH_CUDA_ARCH_LIST = '8.0;9.0'", "torch"),
        ('set "TORCH_CUDA_ARCH_LIST=8.0;9.0"', "torch"),
        ('  TORCH_CUDA_ARCH_LIST: "8.0;9.0"', "torch"),
        ('os.environ["TORCH_CUDA_ARCH_LIST"] = "8.0 9.0"', "torch"),
        ('RUN cmake -DTORCH_CUDA_ARCH_LIST="8.0 9.0" ..', "torch-cmake"),
        ('CMAKE_ARGS="-DX=on -DCMAKE_CUDA_ARCHITECTURES=80-real;90-real -DY=1"', "cudaarchs"),
        ('"CMAKE_CUDA_ARCHITECTURES": "80-real;90-real",', "cudaarchs"),
        ("set_property(TARGET a PROPERTY CUDA_ARCHITECTURES 80-real 90-real)", "cudaarchs"),
        (
            'set_target_properties(a PROPERTIES CUDA_ARCHITECTURES "80-real;90-real" A_B 17)',
            "cudaarchs",
        ),
        ("nvc++ -acc -gpu=cc80,cc90 main.cpp", "nvhpc"),
        ("nvcc -DGPU_ARCH=70 -arch=compute_80 -code=sm_80,sm_90", "gencode"),
        ("FLAGS=-arch=compute_80\nFLAGS += -code=sm_80,sm_90", "gencode"),
        ('set "NVCC_GENCODE=-arch=compute_80 -code=sm_80,sm_90"', "gencode"),
        ("SMS ?= 80 90", "numbers"),
        ("export MY_ARCHS='8.0;9.0'", "dotted"),
    ],
)
def test_the_list_is_found_in_a_whole_line(machine, line, reader):
    report = check(machine, line, "A100,H100", "--cuda", "13.0").expect(0).json
    assert (report["format"], report["listed"]) == (reader, ["sm_80", "sm_90"])


def test_an_unknown_variable_is_not_taken_to_add_ptx(machine):
    check(machine, "MY_ARCHS=80", "H100").expect(1, "MY_ARCHS is not a known variable")


@pytest.mark.parametrize(
    ("line", "phrase"),
    [
        ("if a; then CUDAARCHS=70\nelse CUDAARCHS=80\nfi", "more than one list"),
        ("CUDAARCHS=80 TORCH_CUDA_ARCH_LIST=9.0 make", "more than one list"),
        ('export CUDAARCHS="${CUDAARCHS:-80;90}"', "holds a variable"),
    ],
)
def test_a_line_that_leaves_its_list_open_is_refused(machine, line, phrase):
    check(machine, line, "A100").expect(2, phrase)
