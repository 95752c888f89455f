"""`gpuarch check compile_commands.json`."""

import json

import pytest

FLEET = ["-g", "A100,H100", "--driver", "580"]
BOTH = "-gencode arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=[sm_90,compute_90]"
NAME = "compile_commands.json"


@pytest.fixture(autouse=True)
def _toolkit(machine):
    machine.add_toolkit()


def check(machine, commands, *options, **env):
    entries = [
        {"directory": str(machine.work), "file": source, "command": f"{command} -c {source}"}
        for source, command in commands.items()
    ]
    machine.write(NAME, json.dumps(entries))
    return machine.run("check", NAME, *FLEET, "-f", "json", *options, **env)


def targets(result):
    return {
        source: " ".join(compiles["targets"])
        for compiles in result.json["compiles"]
        for source in compiles["sources"]
    }


def verdicts(result):
    return [group["verdict"] for group in result.json["groups"]]


@pytest.mark.parametrize(
    ("source", "command", "built"),
    [
        ("a.cu", f"nvcc {BOTH}", "sm_80 sm_90 compute_90"),
        ("a.cu", "nvcc -ccbin clang++", "sm_75 compute_75"),
        ("a.cu", "X=1 ccache '/no such/nvcc' -arch sm_80", "sm_80 compute_80"),
        ("a.cu", "cmake -E env A=b nvcc --options-file flags.rsp", "sm_86 compute_86"),
        ("a.cu", "nvcc @outer.rsp", "sm_86 compute_86"),
        ("a.cu", "nvcc -ptx -arch=sm_80", "compute_80"),
        ("a.cpp", "nvcc -x cu -arch=sm_80", "sm_80 compute_80"),
        ("a.cpp", "/kokkos/bin/nvcc_wrapper -ccbin clang++ -arch=sm_90", "sm_90 compute_90"),
        ("a.cpp", "/gone/clang++-19 -x cuda --offload-arch=sm_80", "sm_80"),
    ],
)
def test_the_ways_to_compile_cuda(machine, source, command, built):
    machine.write("flags.rsp", '-I"a folder"\n-arch=sm_86')
    machine.write("outer.rsp", "-O2 @flags.rsp")
    others = {
        "host.cpp": "g++ -march=native",
        "mac.cpp": "clang++ -arch arm64",
        "plain.cpp": "nvcc -arch=sm_52",
        "amd.cu": "clang++ -x hip --offload-arch=gfx90a",
    }
    assert targets(check(machine, {source: command, **others})) == {source: built}


def test_the_verdict_names_the_sources(machine):
    good = {"a.cu": f"nvcc {BOTH}"}
    assert verdicts(check(machine, good).expect(0)) == ["native", "native"]
    hopper = {"b.cu": "nvcc -arch=sm_90", "c.cu": "nvcc -arch=sm_90"}
    assert verdicts(check(machine, hopper, "--allow-partial").expect(1)) == ["fails", "native"]
    assert verdicts(check(machine, {**good, **hopper}).expect(1)) == ["partial", "native"]
    page = machine.run("check", NAME, *FLEET)
    page.expect(1, "b.cu and c.cu: A100 (8.0) is not served", "compile with -gencode=")
    machine.run("check", NAME, *FLEET, "--allow-partial").expect(0, "warning: b.cu and c.cu")


def test_code_for_one_gpu_alone(machine):
    special = {"h.cu": "nvcc -arch=sm_90a"}
    check(machine, special).expect(1)
    mixed = {**special, "a.cu": f"nvcc {BOTH}"}
    assert verdicts(check(machine, mixed).expect(1)) == ["partial", "native"]
    check(machine, mixed, "--allow-partial").expect(0)


def test_a_refused_target_is_told_once_and_fails_every_group(machine):
    commands = {"a.cu": f"nvcc {BOTH} -arch=sm_70", "b.cu": f"nvcc {BOTH} -arch=sm_70 -arch=sm_70"}
    commands["c.cu"] = f"nvcc {BOTH} -gencode arch=compute_70,code=sm_70"
    result = check(machine, commands).expect(1)
    assert (result.codes, verdicts(result)) == (["rejected-entry"], ["fails", "fails"])


@pytest.mark.parametrize(
    "command",
    [
        "./theirs/bin/nvcc",
        "theirs/bin/clang++ -x cuda --offload-arch=sm_80",
        "theirs/bin/wrapper -arch=sm_80",
        "clang++ -x cuda --offload-arch=sm_80 --cuda-path=theirs",
    ],
)
def test_a_compiler_that_only_the_file_names_is_not_run(machine, command):
    for name in ("nvcc", "clang++", "wrapper"):
        script = f"#!/bin/sh\n: > {machine.work}/ran\n"
        machine.write(f"theirs/bin/{name}", script, executable=True)
    clang = machine.write("../clang/clang++", "#!/bin/sh\necho clang version 19.1.0\n", True)
    result = check(machine, {"a.cu": command}, PATH=f"{machine.env['PATH']}:{clang.parent}")
    assert list(targets(result)) == ["a.cu"]
    assert not (machine.work / "ran").exists()


def test_a_required_feature(machine):
    machine.write(NAME, json.dumps([{"file": "a.cu", "command": "nvcc -arch=sm_90 -c a.cu"}]))
    command = ["check", NAME, "-g", "H100", "--require", "wgmma"]
    machine.run(*command).expect(1, "error: a.cu: H100 (9.0) would run sm_90, which lacks")
    check(machine, {"a.cu": "nvcc -arch=sm_90", "h.cu": "nvcc -arch=sm_90a"})
    machine.run(*command).expect(0, "warning: a.cu: H100 (9.0) would run sm_90, which lacks")


def test_bare_cubins_of_one_source_are_alternatives(machine):
    entries = [
        {"directory": ".", "file": "k.cu", "arguments": ["nvcc", "-cubin", f"-arch={a}", "k.cu"]}
        for a in ("sm_80", "sm_90")
    ]
    machine.write(NAME, json.dumps(entries))
    result = machine.run("check", NAME, *FLEET, "-f", "json").expect(0)
    assert targets(result) == {"k.cu": "sm_80 sm_90"}


def test_each_compile_is_judged_with_its_own_toolkit(machine):
    old = machine.add_toolkit("12.4", "52 70 80 90", name="old", on_path=False)
    commands = {"old.cu": f"{old}/bin/nvcc", "new.cu": "nvcc"}
    built = targets(check(machine, commands, CUDA_PATH=old))
    assert built == {"old.cu": "sm_52 compute_52", "new.cu": "sm_75 compute_75"}
    volta = {"a.cu": f"nvcc {BOTH} -arch=sm_70"}
    check(machine, volta).expect(1, "the build will fail on sm_70")
    check(machine, volta, "--cuda", "12.4").expect(0)
    added = check(machine, {"a.cu": "nvcc -arch=sm_90"}, NVCC_APPEND_FLAGS=BOTH)
    assert verdicts(added) == ["native", "native"]


def test_native_serves_only_this_machine(machine):
    check(machine, {"a.cu": "nvcc -arch=native"}).expect(1, "whatever GPU the build machine has")
    machine.add_gpus("NVIDIA H100 PCIe|9.0")
    assert verdicts(machine.run("check", NAME, "-f", "json").expect(0)) == ["native"]


@pytest.mark.parametrize(
    "command",
    ["nvcc -optf gone.rsp", "nvcc @gone.rsp", "nvcc @self.rsp", "nvc++ -cuda", "clang++"],
)
def test_what_cannot_be_told_is_never_a_pass(machine, command):
    machine.write("self.rsp", "@self.rsp")
    assert "no-gpu-code" in check(machine, {"b.cu": command}).expect(1).codes
    result = check(machine, {"b.cu": command, "a.cu": f"nvcc {BOTH}"}).expect(0)
    assert (result.codes, result.json["unread"][0]["path"]) == (["unread"], "b.cu")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_database_from_windows(machine, encoding):
    command = r'"C:\Program Files\CUDA\bin\nvcc.exe" "--generate-code=arch=compute_80,code=[sm_80]"'
    entry = {"directory": "C:/b", "file": "C:/é😀/a.cu", "command": command + r" -c C:\a.cu"}
    text = json.dumps([entry], indent="\t").replace("\n", "\r\n")
    machine.write(NAME, text.encode(encoding))
    assert targets(machine.run("check", NAME, *FLEET, "-f", "json")) == {"C:/é😀/a.cu": "sm_80"}


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("", "not a compilation database"),
        ('{"a": 1}', "not a compilation database"),
        ('[{"file": "a.cu",\n "command": "nvcc', f"{NAME}:2:"),
        ('[{"file": "a.cu"}]', 'no "command" or "arguments"'),
        ('[{"command": "nvcc"}]', 'no "file"'),
        ('[{"file": "a.cu", "arguments": "nvcc"}]', "must be a list"),
        ('[{"file": ["a.cu"]}]', "must hold text"),
        ("[1]", "must be an object"),
        ("[]\n[]", f"{NAME}:2:"),
    ],
)
def test_bad_input(machine, text, phrase):
    machine.write(NAME, text)
    machine.run("check", NAME, *FLEET).expect(2, phrase)


def check_script(machine, script):
    entry = {"directory": str(machine.work), "file": "a.cu", "command": script}
    machine.write(NAME, json.dumps([entry]))
    return machine.run("check", NAME, *FLEET, "-f", "json")


@pytest.mark.parametrize(
    "script",
    [
        "NVCC_APPEND_FLAGS=-arch=sm_90 nvcc -c a.cu",
        "env NVCC_PREPEND_FLAGS='-O2 -arch=sm_90' nvcc -c a.cu",
        "export NVCC_APPEND_FLAGS=-arch=sm_90; nvcc -c a.cu",
        "nvcc -arch=sm_90 -c a.cu && nvcc -M a.cu -arch=sm_80",
        "nvcc -arch=sm_90 -c a.cu # -arch=sm_80",
        "cd sub && nvcc -optf flags.rsp -c ../a.cu",
        "$CUDA/bin/nvcc -DLIST=a;b '-DX=a && b' -I$HOME -arch=sm_90 -c $SRC/a.cu",
    ],
)
def test_a_command_is_read_as_the_shell_runs_it(machine, script):
    machine.write("flags.rsp", "-arch=sm_80")
    machine.write("sub/flags.rsp", "-arch=sm_90")
    assert targets(check_script(machine, script).expect(1)) == {"a.cu": "sm_90 compute_90"}


def test_each_compile_of_one_command_is_judged(machine):
    result = check_script(machine, "nvcc -arch=sm_90 -c b.cu; nvcc -arch=sm_80 -c a.cu").expect(1)
    assert targets(result) == {"a.cu": "sm_80 compute_80", "b.cu": "sm_90 compute_90"}


@pytest.mark.parametrize("flags", ["$FLAGS", "$(cat flags)", "`cat flags`", "-arch=sm_$CC"])
def test_what_the_shell_will_expand_is_not_guessed(machine, flags):
    result = check_script(machine, f"nvcc {flags} -c a.cu").expect(1)
    assert targets(result) == {}
    assert "has yet to expand" in result.stdout


def test_an_absent_compiler_is_named(machine):
    result = check_script(machine, f"/gone/nvcc {BOTH} -c a.cu").expect(0)
    assert "did not run /gone/nvcc" in result.stdout


@pytest.mark.parametrize(
    "include", [r"-IC:\Users\O'Brien", r'-I"C:\Program Files\x\\"', "-IC:\\a\\", r"-DA=\"b\""]
)
def test_a_command_from_windows_is_split_as_its_runtime_does(machine, include):
    entry = {"directory": "C:/b", "file": "a.cu", "command": f"nvcc {include} -arch=sm_80 -c a.cu"}
    machine.write(NAME, json.dumps([entry]))
    assert targets(machine.run("check", NAME, *FLEET, "-f", "json")) == {"a.cu": "sm_80 compute_80"}
