import json
import os

import pytest

FLEET = ["-g", "A100,H100", "--driver", "580"]
PLAN = [
    "-gencode=arch=compute_80,code=sm_80",
    "-gencode=arch=compute_90,code=sm_90",
    "-gencode=arch=compute_90,code=compute_90",
]


@pytest.fixture(autouse=True)
def toolkit(machine):
    machine.env["FAKE_NVCC_ARGUMENTS"] = str(machine.root / "arguments")
    return machine.add_toolkit()


def force(machine, *command, **env):
    return machine.run("exec", "--force", *FLEET, "--", *command, **env)


def received(machine):
    """The arguments of the real nvcc's last compile, and its NVCC_APPEND_FLAGS."""
    *arguments, appended, _ = (machine.root / "arguments").read_text().split("\0")
    return arguments, appended


def test_other_arguments_are_kept_exactly(machine):
    others = ["-c", "a b.cu", '-DX="$y;#\'"', "", "-Xptxas", "-arch=sm_1", "-o", "-code", "\n"]
    old = ["-gencode", "arch=compute_50,code=[sm_50,compute_50]", "--gpu-architecture=sm_52"]
    result = force(machine, "nvcc", *others[:2], *old, *others[2:])
    result.expect(
        0, "rewrote 1 of 1 nvcc call", "from sm_50 compute_50 sm_52 compute_52 to sm_80 sm_90"
    )
    assert received(machine)[0] == PLAN + others


@pytest.mark.parametrize(
    "nvcc", ["nvcc", "$CUDACXX", "$NVCC", "$CUDA_HOME/bin/nvcc", "$CUDA_PATH/bin/nvcc"]
)
def test_each_way_of_finding_nvcc(machine, nvcc):
    cache = machine.root / "a 'b' $c;#"
    machine.env["GPUARCH_CACHE_DIR"] = str(cache).replace(" ", "_") if "CXX" in nvcc else str(cache)
    force(
        machine, "sh", "-c", f'"{nvcc}" -c a.cu; test -e "$CUDA_HOME/lib64/libnvrtc.so.13"'
    ).expect(0)
    assert received(machine)[0] == [*PLAN, "-c", "a.cu"]
    assert not os.listdir(machine.work)


def test_options_files_and_flag_variables(machine):
    inner = machine.write("inner", "-arch sm_50\n-O3")
    machine.write("outer", '-I"a b" -optf inner -DX=\\"1\\"')
    machine.write("plain", "-g")
    force(
        machine, "nvcc", "a.cu", "-optf", "plain", "-optf=outer", NVCC_APPEND_FLAGS="-G -arch=sm_35"
    )
    arguments, appended = received(machine)
    assert (arguments[:-1], appended.split()) == ([*PLAN, "a.cu", "-optf", "plain"], ["-G"])
    with open(arguments[-1].split("=")[1]) as file:
        start, copy, end = file.read().replace(" -optf ", "|").replace('" -D', '"|-D').split("|")
    with open(copy.strip('"')) as file:
        assert (start, file.read(), end) == ('-I"a b"', "\n-O3", '-DX=\\"1\\"')
    assert inner.read_text() == "-arch sm_50\n-O3"


def test_queries_and_specialised_files_are_left_alone(machine):
    result = force(machine, "sh", "-c", "nvcc --version; nvcc -c a.cu -arch=sm_90a")
    result.expect(0, "release 13.0", "rewrote 0 of 1", "left alone")
    assert received(machine)[0] == ["-c", "a.cu", "-arch=sm_90a"]


def test_silence_does_not_look_like_success(machine):
    force(machine, "true").expect(0, "nothing was judged")
    machine.run("exec", "--force", "--no-check", *FLEET, "true").expect(0, "never reached")
    machine.run("exec", "--force", "--strict", *FLEET, "true").expect(1)
    force(machine, "true", HOME="/proc/none").expect(3, "GPUARCH_CACHE_DIR")


def test_it_never_calls_itself(machine, toolkit):
    force(machine, "gpuarch", "exec", "--force", "-g", "T4", "nvcc", "a.cu").expect(0, "to sm_75")
    assert received(machine)[0][0] == "-gencode=arch=compute_75,code=sm_75"
    wrapper = machine.write(
        "w/nvcc", f'#!/bin/sh\nexec "${{NVCC:-{toolkit}/bin/nvcc}}" "$@"', executable=True
    )
    force(machine, "nvcc", "b.cu", CUDACXX=wrapper).expect(0, "rewrote 1 of 1")
    assert received(machine)[0] == [*PLAN, "b.cu"]


def test_narrow_drops_but_never_adds(machine):
    kept = ["-gencode=arch=compute_75,code=sm_80", "-gencode=arch=compute_90a,code=sm_90a"]
    command = ["exec", "--force=narrow", *FLEET, "nvcc", "-c", "a.cu"]
    result = machine.run(*command, "-arch=sm_75", *kept, "-gencode=arch=compute_86,code=sm_86")
    result.expect(0, "to sm_80 sm_90a")
    assert received(machine)[0] == [*kept, "-c", "a.cu"]
    machine.run(*command, "-arch=sm_90").expect(0, "left alone", "nothing to drop")
    assert received(machine)[0] == ["-c", "a.cu", "-arch=sm_90"]


def test_a_failure_after_widening_points_to_narrow(machine):
    force(machine, "sh", "-c", "nvcc -c a.cu -arch=sm_90; exit 2").expect(2, "--force=narrow")
    result = force(machine, "sh", "-c", "nvcc -c a.cu -arch=sm_75; exit 2").expect(2)
    assert "narrow" not in result.said


def test_probes_are_rewritten_but_not_counted(machine):
    result = force(machine, "nvcc", "-arch=sm_50", "CMakeCUDACompilerId.cu").expect(0)
    assert received(machine)[0] == [*PLAN, "CMakeCUDACompilerId.cu"]
    assert "rewrote" not in result.said
    assert "never reached" not in result.said


def test_nvcc_gets_no_path_into_the_cache(machine, toolkit):
    script = "on_path=$(command -v nvcc); nvcc a.cu -I$CUDA_HOME/include -L${on_path%/*}/../lib64"
    force(machine, "sh", "-c", script).expect(0)
    assert received(machine)[0][-2:] == [f"-I{toolkit}/include", f"-L{toolkit}/bin/../lib64"]


def test_a_cache_that_cannot_be_used_is_explained(machine):
    force(machine, "true", GPUARCH_CACHE_DIR=machine.root / "a:b").expect(3, "':' separates")
    machine.write("../cache/force", "in the way")
    force(machine, "true", GPUARCH_CACHE_DIR=machine.root / "cache").expect(3, "cache/force/")


@pytest.mark.parametrize(
    "command",
    [
        ["{}/bin/nvcc", "-c", "a.cu"],
        ["env", "NVCC={}/bin/nvcc", "sh", "-c", '"$NVCC" -c a.cu'],
        ["env", "CUDA_HOME={}", "sh", "-c", '"$CUDA_HOME/bin/nvcc" -c a.cu'],
    ],
)
def test_a_full_path_in_the_command_is_reached(machine, toolkit, command):
    machine.env["PATH"] += f":{os.defpath}"
    force(machine, *[word.format(toolkit) for word in command]).expect(0, "rewrote 1 of 1")
    assert received(machine)[0] == [*PLAN, "-c", "a.cu"]


def test_cmake_is_given_the_stand_in_unless_that_would_delete_its_cache(machine, toolkit):
    machine.write("../bin/cmake", '#!/bin/sh\necho "$@"\n', executable=True)
    option = f"-DCMAKE_CUDA_COMPILER={toolkit}/bin/nvcc"
    assert "/force/" in force(machine, "cmake", option).out
    machine.write("CMakeCache.txt", f"CMAKE_CUDA_COMPILER:STRING={toolkit}/bin/nvcc\n")
    assert force(machine, "cmake", option).out.split()[-1] == option


def test_a_database_that_names_the_stand_in_is_judged_by_its_plan(machine):
    stand_in = force(machine, "sh", "-c", "echo $CUDACXX").out
    entry = {"file": "a.cu", "command": f"{stand_in} -arch=sm_75 -c a.cu"}
    database = machine.write("compile_commands.json", json.dumps([entry]))
    machine.run("check", database, *FLEET, "--strict").expect(0, "sm_80 sm_90 compute_90")
    machine.run("check", database, "-g", "T4").expect(1, "T4 (7.5) is not served")


@pytest.mark.parametrize(
    ("asked", "gpus", "given"),
    [
        ("-ptx -arch=sm_90", "T4,A100,H100", "-arch=sm_90"),
        ("-optix-ir -arch=compute_80", "T4,A100", "-arch=compute_80"),
        ("-cubin -arch=sm_90", "T4,H100", "-arch=sm_90"),
        ("-ptx -arch=sm_50", "T4,H100", "code=compute_75"),
        ("-ptx -arch=sm_75", "A100,H100", "code=compute_80"),
        ("-ptx -arch=sm_120", "A100,H100", "code=compute_80"),
        ("-c -arch=sm_89", "A100,L4", "code=sm_89"),
        ("-c -arch=compute_89", "A100,L4", "code=sm_89"),
        ("-c -arch=sm_80 -gencode=arch=compute_90a,code=compute_90a", "A100,H100", "code=sm_90a"),
    ],
)
def test_no_gpu_gets_older_code_than_the_call_gave_it(machine, asked, gpus, given):
    options = ["--force", "--no-check", "--minimal", "-g", gpus]
    machine.run("exec", *options, "nvcc", "a.cu", *asked.split()).expect(0)
    assert [word for word in received(machine)[0] if word.endswith(given)]


def test_a_recorded_stand_in_says_what_it_replaces(machine):
    stand_in = force(machine, "sh", "-c", "echo $CUDACXX").out
    machine.call(stand_in, "-c", "a.cu", "-arch=sm_75").expect(
        0, "building sm_80 sm_90 compute_90 in place of sm_75 compute_75"
    )
    assert not machine.call(stand_in, "-c", "a.cu", *PLAN).expect(0).stderr
    assert not machine.call(stand_in, "--version").expect(0).stderr
    assert "in place of" not in force(machine, stand_in, "-c", "a.cu", "-arch=sm_75").said


def test_a_stand_in_of_the_first_release_gets_an_upgrade_step(machine, toolkit):
    record = f"{toolkit}/bin/nvcc\0{toolkit}\0sm_80\0sm_80\0"
    folder = machine.write("old/gpuarch-plan", record).parent
    machine.run("--as-nvcc", folder, "-c", "a.cu").expect(3, "configure a new build folder")


def test_a_script_that_only_asks_for_the_version_has_reached_it(machine):
    result = machine.run("exec", "--force", "--no-check", "--strict", *FLEET, "nvcc", "--version")
    assert "never reached" not in result.expect(0).said
