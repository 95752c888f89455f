"""`accept:` in the inventory."""

import json

import pytest
from fatbins import container_of, entry, program
from packages import SITE, install_torch, pip_install

GROUPS = """groups:
  - {name: old, gpu: T4, driver: 580, tags: [infer]}
  - {gpu: A100, driver: 580}
  - {gpu: H100, driver: 580}
"""
HOPPER = program("sm_90a")


def inventory(machine, *entries):
    machine.write("gpuarch.yaml", f"{GROUPS}accept: {json.dumps(entries)}\n")


def paste_entries(machine, operand):
    machine.write("gpuarch.yaml", GROUPS)
    page = machine.run("check", "--strict", operand).expect(1).stdout
    entries = page[page.index("accept:\n") :].split("\n\n")[0]
    machine.write("gpuarch.yaml", GROUPS + entries)
    return entries


@pytest.fixture
def venv(machine):
    files = {"demo/_C.so": program("sm_75 sm_80 sm_90"), "demo/_hopper.so": HOPPER}
    pip_install(machine, "Demo_Ops", "1.0", files)


@pytest.mark.parametrize(
    ("keys", "status"),
    [
        ({"package": "demo-ops"}, 0),
        ({"package": "demo.*"}, 0),
        ({"package": "demo-ops 1.*"}, 0),
        ({"package": "demo-ops 2.*"}, 1),
        ({"package": "demo"}, 1),
        ({"file": "_hopper.so"}, 0),
        ({"file": "./venv/"}, 0),
        ({"file": "demo/*.so"}, 0),
        ({"file": "hopper.so"}, 1),
        ({"package": "demo-ops", "file": "_C.so"}, 1),
        ({"package": "demo-ops", "groups": ["infer", "A100"]}, 0),
        ({"package": "demo-ops", "groups": "old, A100"}, 0),
        ({"package": "demo-ops", "groups": ["old"]}, 1),
        ({"package": "demo-ops", "code": "unserved"}, 0),
        ({"package": "demo-ops", "code": "jit"}, 1),
    ],
)
def test_what_an_entry_covers(machine, venv, keys, status):
    inventory(machine, {**keys, "reason": "wanted"})
    machine.run("check", "--strict", "venv").expect(status)


def test_an_accepted_finding_stays_visible_and_hides_no_other(machine, venv):
    inventory(machine, {"package": "demo-ops", "groups": ["old"], "reason": "no FP8\n  here"})
    result = machine.run("check", "venv")
    result.expect(0, "accepted: demo/_hopper.so: old", "reason: no FP8 here")
    result.expect(0, "warning: demo/_hopper.so: A100")
    findings = machine.run("check", "-f", "json", "venv").json["diagnostics"]
    assert {each["accepted"] for each in findings} == {None, "no FP8\n  here"}


def test_an_entry_that_matches_nothing_is_reported(machine):
    machine.write("app", program("sm_75 sm_80 sm_90"))
    inventory(machine, {"package": "gone", "reason": "wanted"})
    machine.run("check", "--strict", "app").expect(0, "gpuarch.yaml:5:", "gone matches no finding")
    assert "matches no" not in machine.run("--cuda", "13.0").expect(0).said


@pytest.mark.parametrize("operand", ["venv", "out", "compile_commands.json"])
def test_the_printed_entries_can_be_pasted(machine, venv, operand):
    install_torch(machine, targets="sm_80 sm_90")
    pip_install(machine, "nvidia_cublas", "1", {"nvidia/libcublas.so.13": program("sm_80 sm_90")})
    guarded = container_of(entry("compute_75", {"k": "empty"}), entry("sm_90", {"k": "works"}))
    machine.write('out/a "*: #b.o', program(guarded))
    machine.write("out/é[1].o", HOPPER)
    compiles = [{"file": "a b.cu", "arguments": ["nvcc", "-arch=sm_80", "a b.cu"]}]
    machine.write("compile_commands.json", json.dumps(compiles))
    paste_entries(machine, operand)
    result = machine.run("check", "--strict", operand).expect(0, "accepted:")
    assert "matches no finding" not in result.said


@pytest.mark.parametrize("origin", ["{}", '{"vcs_info": {}}'])
def test_a_printed_entry_covers_no_other_file_of_the_package(machine, origin):
    general = program("sm_75 sm_80 sm_90")
    files = {"p/_C.so": general, "p/_D.so": general, "p/_a.so": HOPPER, "p/_b.so": HOPPER}
    pip_install(machine, "p", "1.0", files)
    machine.write(f"{SITE}/p-1.0.dist-info/direct_url.json", origin)
    entries = paste_entries(machine, "venv")
    assert entries.count('package: "p", file: "p/_') == 2
    machine.run("check", "--strict", "venv").expect(0)
    machine.write(f"{SITE}/p/_D.so", HOPPER)
    machine.run("check", "--strict", "venv").expect(1, 'file: "p/_D.so"')


def test_many_files_of_a_package_share_an_entry(machine):
    pip_install(machine, "p", "1.0", {f"p/_{number}.so": HOPPER for number in range(100)})
    assert paste_entries(machine, "venv").count("- {") == 1
    machine.run("check", "--strict", "venv").expect(0)


def test_damage_is_accepted_only_by_its_code(machine):
    machine.write("out/good.so", program("sm_75 sm_80 sm_90"))
    machine.write("out/cut.so", HOPPER[:-40])
    inventory(machine, {"file": "cut.so", "reason": "a fixture"})
    machine.run("check", "out").expect(2)
    inventory(machine, {"file": "cut.so", "code": "damaged", "reason": "a fixture"})
    machine.run("check", "out").expect(0, "accepted: out/cut.so")


def test_slim_and_exec_go_by_it_too(machine):
    machine.add_toolkit()
    machine.write("../hopper.so", HOPPER)
    commands = [("exec", "--", "/bin/cp", "../hopper.so", "libfast.so"), ("slim", "libfast.so")]
    for entries, status in [([], 1), ([{"file": "libfast.so", "reason": "for Hopper"}], 0)]:
        inventory(machine, *entries)
        (machine.work / "libfast.so").unlink(missing_ok=True)
        for command in commands:
            machine.run(*command).expect(status)


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("torch", "accept must be a list"),
        ("[torch]", "must be a mapping"),
        ("[{reason: x}]", "names no package and no file"),
        ("[{package: torch}]", "gives no reason"),
        ("[{package: torch, reason: ' '}]", "reason must be a single value"),
        ("[{package: [a, b], reason: x}]", "write an entry for each"),
        ("[{package: a, groups: [], reason: x}]", "groups must name a group"),
        ("[{package: a, groups: , reason: x}]", "groups must name a group"),
        ("[{package: a, code: unservd, reason: x}]", "did you mean 'unserved'"),
        ("[{package: a, group: T4, reason: x}]", "did you mean 'groups'"),
    ],
)
def test_mistakes(machine, text, phrase):
    machine.write("gpuarch.yaml", f"{GROUPS}accept: {text}\n")
    machine.run("check", "--archs", "75").expect(2, "gpuarch.yaml:5:", phrase)
