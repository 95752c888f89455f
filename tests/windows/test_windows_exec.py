"""Commands get their words whole, and `--force` works through an .exe."""

import pytest
from fatbins import program
from machine import GPUARCH, wait_for
from wine import user_folder, windows_path

EXEC = ["exec", "-q", "--no-check", "-g", "A100"]
AWKWARD = [
    "",
    "a b",
    'say "hi"',
    "C:\\a b\\",
    '\\"',
    "\\\\",
    "a\\\\b",
    "%PATH%",
    "&|<>^",
    "測試 🚀",
]
PTX = ".version 8.0\n.target sm_75\n.address_size 64\n.visible .entry demo() { trap; }\n"


@pytest.fixture
def received(machine):
    """Gives the arguments of the last compile by the stand-in nvcc."""
    machine.add_toolkit()
    machine.env["FAKE_NVCC_ARGUMENTS"] = "arguments"
    return lambda: (machine.work / "arguments").read_text().split("\0")[:-1]


def test_a_program_gets_every_word_whole(machine, received):
    machine.run(*EXEC, "--", "nvcc", *AWKWARD).expect(0)
    assert received() == AWKWARD


def test_a_batch_file_gets_its_words_as_text(machine, received):
    machine.write("my tools/build.cmd", "@nvcc %*\r\n")
    words = ["a b", "-DX=1;2", "x&echo>injected", "C:\\a b\\", ""]
    machine.run(*EXEC, "--", "my tools\\build", *words).expect(0)
    assert received() == words
    assert not (machine.work / "injected").exists()
    machine.run(*EXEC, "--", "my tools\\build", "%PATH%").expect(126, "batch file", "%PATH%")


def test_the_command_gets_the_variables_and_gives_the_status(machine, received):
    assert machine.run(*EXEC, "--", "cmd", "/c", "echo %CUDAARCHS%").expect(0).out == "80"
    machine.run(*EXEC, "--", "nvcc", "x.cu", FAKE_NVCC_STATUS=42).expect(42)
    machine.run("exec", "-g", "A100", "--", "nvcc", "x.cu", FAKE_NVCC_STATUS=42).expect(42)


def test_the_current_folder_is_not_searched_for_a_command(machine, received):
    machine.write("build.bat", "@echo built\r\n")
    machine.run(*EXEC, "--", "build").expect(127, "cannot run build")
    machine.run(*EXEC, "--", ".\\build").expect(0, "built")


def test_ending_gpuarch_ends_the_command(machine, received):
    machine.run("-g", "A100").expect(0)
    machine.env["FAKE_NVCC"] = "hang"
    run = machine.start(GPUARCH, *EXEC, "--", "nvcc", "x.cu")
    wait_for(lambda: len(machine.processes()) >= 3)
    run.kill()
    run.wait()
    machine.assert_no_process_left()


def test_fail_fast_sees_a_compile_and_stops_it(machine, received):
    machine.run("exec", "-g", "A100", "--", "cmd", "/c", "exit").expect(0)
    machine.write("sub/x.cu", "")
    script = "cd sub && set NVCC_APPEND_FLAGS=-arch=sm_90&& nvcc -c x.cu"
    result = machine.run("exec", "-g", "A100", "--fail-fast", "cmd", "/c", script, FAKE_NVCC="hang")
    result.expect(1, "sub/x.cu: stopped the build")
    machine.assert_no_process_left()


@pytest.mark.parametrize("nvcc", ["nvcc", '"%CUDACXX%"', '"%PYTORCH_NVCC%"'])
def test_force_rewrites_a_call(machine, received, nvcc):
    machine.write("build.bat", f'@{nvcc} -gencode=arch=compute_75,code=sm_75 -c "a b.cu"\r\n')
    machine.run(*EXEC, "--force", "--", ".\\build.bat").expect(0)
    assert received() == [
        "-gencode=arch=compute_80,code=sm_80",
        "-gencode=arch=compute_80,code=compute_80",
        "-c",
        "a b.cu",
    ]


@pytest.mark.parametrize("name", ["nvcc.exe", "nvcc", "NVCC.EXE"])
def test_force_reaches_a_full_path_in_each_spelling(machine, received, name):
    nvcc = windows_path(machine.root / "cuda/bin" / name)
    machine.run(*EXEC, "--force", "--", nvcc, "-arch=sm_75", "-c", "a.cu").expect(0)
    assert "-gencode=arch=compute_80,code=sm_80" in received()


def test_the_folder_that_cmd_changes_to_is_judged(machine):
    machine.add_toolkit()
    machine.write("../out/made.txt", program("sm_90"))
    script = "cd /d ..\\out && copy made.txt app.so"
    machine.run("exec", "-g", "A100", "--", "cmd.exe", "/c", script).expect(1, "app.so")


def test_a_real_build_is_judged_and_can_be_forced(machine):
    machine.use_real_tools().add_host_compiler()
    machine.write("demo.ptx", PTX)
    build = ["nvcc", "-fatbin", "-gencode=arch=compute_75,code=sm_75", "demo.ptx"]
    build += ["-o", "demo.fatbin"]
    machine.run("exec", "-g", "A100", "--", *build).expect(1, "demo.fatbin")
    machine.run("exec", "-g", "A100", "--force", "--", *build).expect(0, "rewrote 1 of 1")
    assert machine.held_by("demo.fatbin") == "sm_80 compute_80"


def test_a_package_in_the_users_own_site_is_judged(machine):
    base = machine.on_drive_c(user_folder("AppData/Roaming/Python"))
    site = base / "Python312/site-packages"
    (site / "demo-1.0.dist-info").mkdir(parents=True)
    machine.write("kernels", program("sm_75"))
    machine.write("record", "demo.pyd,,\r\n")
    copies = {"kernels": "demo.pyd", "record": "demo-1.0.dist-info/RECORD"}
    lines = [f"@copy {name} {windows_path(site / copy)}\r\n" for name, copy in copies.items()]
    machine.put_on_path(machine.write("tools/pip.bat", "".join(lines)).parent)
    (site / "demo-1.0.dist-info/REQUESTED").touch()
    result = machine.run("exec", "-g", "A100", "--cuda", "13.0", "--", "pip", "install", "demo")
    result.expect(1, "demo.pyd", "A100 (8.0) is not served")
