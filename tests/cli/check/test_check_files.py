import os
import pty
import zipfile

import pytest
from fatbins import archive, container, cubin, elf, program, ptx
from machine import GPUARCH
from machine import program as program_path
from scans import GOOD, verdicts, zipped


def check(machine, *arguments, gpu="H100"):
    return machine.run("check", "-g", gpu, "--driver", "580", "-f", "json", *arguments)


LIBRARY = ["sm_75 sm_80 sm_90 sm_100"] * 70
FILES = {
    "native": (GOOD, "native"),
    "worst-counts": (program("sm_90", "compute_80"), "jit"),
    "other-major": (program("sm_80 sm_100 compute_100"), "fails"),
    "one-source-lacks-it": (program("sm_80 sm_90", "sm_80"), "partial"),
    "two-sub-builds": (program("sm_90", "sm_80"), "partial"),
    "link-stub": (program("sm_90", container("sm_75", kernel=False)), "native"),
    "specialised-path": (program("sm_90", "sm_100f", "sm_120a compute_120a"), "partial"),
    "only-specialised": (program("sm_90a", "sm_100a"), "partial"),
    "specialised-elsewhere": (program("sm_100a"), "fails"),
    "specialised-is-not-all": (program("sm_80", "sm_90a"), "partial"),
    "new-ptx": (program(container("compute_80", ptx_version="9.2")), "fails"),
    "two-bad-sources": (program(*LIBRARY, "sm_75", "sm_100"), "partial"),
    "large-but-partial": (program(*LIBRARY, "sm_80"), "partial"),
    "in-data": (elf({".rodata": b"xyz" + container("sm_80") + container("sm_90")}), "native"),
    "in-data-lacks-it": (elf({".rodata": container("sm_80")}), "fails"),
    "lib.a": (archive(GOOD, b"odd", program("sm_80")), "partial"),
    "k.fatbin": (container("sm_90"), "native"),
    "k.cubin": (cubin(80), "fails"),
    "k.ptx": (ptx("80"), "jit"),
    "a.ptx": (ptx("100a"), "fails"),
}


@pytest.mark.parametrize("name", FILES)
def test_verdict(machine, name):
    contents, verdict = FILES[name]
    machine.write(name, contents)
    result = check(machine, name).expect(int(verdict in ("fails", "partial")))
    assert verdicts(result) == {name: verdict}


def test_a_failure_says_what_why_and_how(machine):
    machine.write("app", program("sm_80 sm_90", "sm_80"))
    result = machine.run("check", "-g", "A100,H100", "app")
    result.expect(1, "FILE A100 H100 app native partial", "1 of 2 containers", "holds: sm_80 sm_90")
    result.expect(1, "no kernel image", "rebuild with -gencode=arch=compute_80,code=sm_80")
    check(machine, "app", "--allow-partial").expect(0, "served only in part")
    check(machine, "app", "--allow-partial", gpu="T4").expect(1)


def test_bytes_that_no_group_needs(machine):
    machine.write("app", GOOD)
    (file,) = check(machine, "app").json["files"]
    assert file["unneeded_bytes"] * 2 == file["bytes"] == len(container("sm_80 sm_90")) - 16


def test_wheels(machine, monkeypatch):
    members = {"p/_C.so": GOOD, "p/big.so": program("sm_80") + bytes(17 << 20), "p/a.py": b"x"}
    expected = {"p.whl!p/_C.so": "native", "p.whl!p/big.so": "fails"}
    for method in (zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED):
        machine.write("p.whl", zipped(members, method))
        assert verdicts(check(machine, "p.whl")) == expected
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    assert b"PK\6\6" in machine.write("p.whl", zipped(members)).read_bytes()
    assert verdicts(check(machine, "p.whl")) == expected
    assert not os.listdir(machine.root / "tmp")
    machine.env["TMPDIR"] = "/proc/none"
    check(machine, "p.whl").expect(3, "set TMPDIR")


def test_folders_with_loops_and_special_files(machine):
    machine.write("site/a/lib.so.1", GOOD)
    machine.write("site/notes.txt", "text")
    machine.write("outside.so", program("compute_80"))
    links = {"loop": ".", "self": "self", "a/lib.so": "lib.so.1", "zero": "/dev/zero", "root": "/"}
    for name, target in {**links, "out.so": "../outside.so"}.items():
        (machine.work / "site" / name).symlink_to(target)
    os.mkfifo(machine.work / "site/pipe")
    result = check(machine, "site").expect(0, "did not follow this link")
    assert verdicts(result) == {"site/a/lib.so.1": "native", "site/out.so": "jit"}
    check(machine, "site/pipe").expect(2, "not a file or a folder")


def test_no_gpu_code_is_no_pass(machine):
    machine.write("app", GOOD)
    machine.write("script", "#!/bin/sh\necho ran > ran\n", executable=True)
    machine.write("lto.o", elf({"__nv_relfatbin": container("lto_80")}))
    check(machine, "script").expect(1, "found no GPU code")
    check(machine, "lto.o").expect(1, "only intermediate code")
    machine.run("check", "-g", "H100", "app", "script").expect(0, "script: holds no GPU code")
    assert not (machine.work / "ran").exists()


def flipped(contents, offset):
    return contents[:offset] + bytes([contents[offset] ^ 0xFF]) + contents[offset + 1 :]


DAMAGED = {
    "cut.so": GOOD[:-40],
    "header.so": GOOD[:20],
    "magic.so": flipped(GOOD, 64),
    "entry.so": flipped(GOOD, 64 + 16 + 12),
    "code.so": flipped(GOOD, 64 + 16 + 64),
    "cut.fatbin": container("sm_90")[:-8],
    "cut.a": archive(GOOD)[:-30],
    "cut.whl": zipped({"a.so": GOOD})[:-30],
    "crc.whl": flipped(zipped({"a.so": GOOD}, zipfile.ZIP_STORED), 250),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_damage_is_an_error_and_the_rest_is_reported(machine, name):
    machine.write(name, DAMAGED[name])
    machine.write("app", GOOD)
    assert verdicts(check(machine, name, "app").expect(2, "damaged at offset")) == {"app": "native"}


def test_hostile_paths_stay_text(machine):
    name = "a\"'$(x);#\n\033[2J.so"
    machine.write(name, program("sm_80"))
    assert verdicts(check(machine, name)) == {name: "fails"}
    assert "\033" not in machine.run("check", "-g", "H100", name).stdout


def test_progress_shows_on_a_terminal_alone(machine):
    machine.write("slow.whl", zipped({"a.so": GOOD}))
    reader, terminal = pty.openpty()
    # Slowing each read makes the scan long on any machine.
    slowed = [program_path("strace"), "-o", "/dev/null", "-e", "inject=pread64:delay_exit=60000"]
    machine.env["ASAN_OPTIONS"] = "detect_leaks=0"
    command = [*slowed, GPUARCH, "check", "-g", "H100", "slow.whl"]
    assert machine.call(*command).stderr == ""
    assert machine.start(*command, stderr=terminal).wait() == 0
    os.set_blocking(reader, False)
    assert b"checking file 2: slow.whl!a.so" in os.read(reader, 9999)


def test_json_tells_why_a_check_stopped_early(machine):
    result = machine.run("check", "-f", "json", "app").expect(3, "gpuarch: error")
    assert result.codes == ["no-gpu"]


def test_a_failure_tells_of_intermediate_code_beside_the_rest(machine):
    machine.write("lto.o", elf({"__nv_relfatbin": container("lto_75 compute_80")}))
    machine.run("check", "-g", "T4", "lto.o").expect(1, "counts only after a device link")
