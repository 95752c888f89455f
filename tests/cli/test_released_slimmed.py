"""A file that a release slimmed is judged the same by every later one, and can be slimmed again."""

import zipfile
from pathlib import Path

import pytest
from released import RELEASED, records
from slimming import record_line

pytestmark = pytest.mark.parametrize("case", records("slimmed"), ids=lambda case: case["file"])


@pytest.fixture
def path(machine, case):
    return machine.write(Path(case["file"]).name, (RELEASED / case["file"]).read_bytes())


def assert_judged_as(machine, path, recorded):
    for gpu, verdict in recorded["verdicts"].items():
        result = machine.run("check", "-g", gpu, "--driver", "580", "-f", "json", path)
        (file,) = result.expect(1 if verdict == "fails" else 0).json["files"]
        assert file["groups"][0]["verdict"] == verdict, gpu
        assert " ".join(file["targets"]) == recorded["targets"]


def assert_record_is_true(wheel):
    with zipfile.ZipFile(wheel) as members:
        names = [name for name in members.namelist() if not name.endswith("/")]
        (record,) = (name for name in names if name.endswith(".dist-info/RECORD"))
        lines = [record_line(name, members.read(name)).strip() for name in names if name != record]
        assert sorted(members.read(record).decode().split()) == sorted([*lines, f"{record},,"])


def test_it_is_judged_the_same(machine, path, case):
    assert_judged_as(machine, path, case)


def test_the_same_fleet_drops_nothing_more(machine, path, case):
    result = machine.run("slim", *case["slimmed_with"].split(), "--dry-run", "-f", "json", path)
    assert [file["result"] for file in result.expect(0).json["files"]] == ["nothing-to-drop"]


def test_slimming_again_keeps_the_earlier_record(machine, path, case):
    output = machine.work / f"again-{path.name}"
    machine.run("slim", *case["again"]["slimmed_with"].split(), path, "-o", output).expect(0)
    assert_judged_as(machine, output, case["again"])
    if output.suffix == ".whl":
        assert_record_is_true(output)
