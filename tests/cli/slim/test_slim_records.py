"""`slim` keeps an installed package's RECORD true."""

import os
import subprocess

import pytest
from fatbins import container_of, entry, program
from machine import GPUARCH
from packages import conda_install
from slimming import held, large_container, record_line

LIBRARY = program(large_container("sm_80 sm_90"))
SLIM = ["slim", "-g", "H100", "--driver", "580"]


def record_of(files, site):
    lines = [record_line(os.path.relpath(path, site), path.read_bytes()) for path in files]
    return "".join(lines).encode()


def install(machine, site, names):
    files = [machine.write(name, LIBRARY) for name in names]
    record = machine.write(f"{site}/demo-1.dist-info/RECORD", record_of(files, machine.work / site))
    return files, record


@pytest.mark.parametrize(
    "site",
    [
        "env/lib/python3.12/dist-packages",
        "env/lib64/python3.9/site-packages",
        "env/lib/pypy3.10/site-packages",
    ],
)
def test_files_outside_the_packages_folder(machine, site):
    files, record = install(machine, site, ["env/bin/app", "env/lib/a.so", "env/lib64/b.so"])
    machine.run(*SLIM, "env").expect(0)
    assert [held(path.read_bytes()) for path in files] == [["sm_90"]] * len(files)
    assert record.read_bytes() == record_of(files, machine.work / site)


def test_runs_on_one_package_at_once(machine):
    files, record = install(machine, "site", [f"site/demo/{n}.so" for n in range(8)])
    runs = [machine.start(GPUARCH, *SLIM, path, stdout=subprocess.DEVNULL) for path in files]
    assert [run.wait() for run in runs] == [0] * len(files)
    assert [held(path.read_bytes()) for path in files] == [["sm_90"]] * len(files)
    assert record.read_bytes() == record_of(files, machine.work / "site")


def test_a_record_that_is_not_updated_is_mentioned(machine):
    conda_install(machine, "demo", "1", {"lib/a.so": LIBRARY})
    machine.run(*SLIM, "env").expect(0, "conda doctor", "changed files in demo")
    assert "conda doctor" not in machine.run(*SLIM, "env").expect(0).stdout


def test_holes_are_hashed_and_stepped_over_as_zeros(machine):
    code = container_of(entry("sm_90"), entry("sm_100", payload=b"x" * (1 << 20)))
    path = machine.write("site/a.so", program(code, code, code))
    record = machine.write("site/demo-1.dist-info/RECORD", record_of([path], path.parent))
    machine.run(*SLIM, "site").expect(0, "1 of 1")
    assert path.stat().st_blocks * 512 < 1 << 20
    assert record.read_bytes() == record_of([path], path.parent)
    (file,) = machine.run("check", "-g", "H100", "-f", "json", "site").expect(0).json["files"]
    assert file["containers"] == 3
