"""A large fleet by many failing files. It caps memory, which a sanitizer cannot bear."""

import pytest
from fatbins import program


@pytest.fixture
def many_failures(machine):
    """A hundred groups, of which none can run any of four hundred files."""
    groups = [f"- {{name: g{n}, cc: 8.{n % 2 * 6}, driver: 580.{n}}}\n" for n in range(100)]
    machine.write("gpuarch.yaml", "groups:\n" + "".join(groups))
    contents = program("sm_90")
    for number in range(400):
        machine.write(f"build/{number}.o", contents)


@pytest.mark.usefixtures("many_failures")
def test_many_failures_are_folded(machine):
    result = machine.run("check", "build").expect(1, "and 93 more", "errors of 350 more files")
    assert result.stdout.count("error:") == 51
    assert result.stdout.count("fails") == 100 * 400


@pytest.mark.usefixtures("many_failures")
def test_they_fit_in_less_memory_than_their_report(machine):
    machine.shell("ulimit -v 24576; gpuarch check -f json build > report").expect(1)
    report = (machine.work / "report").read_bytes()
    assert len(report) > 24576 * 1024
    assert report.count(b'"verdict": "fails"') == 100 * 400
