"""`check` on an environment that imports code from outside its own folder."""

import pytest
from packages import SITE, pip_install
from scans import BAD, GOOD, check, unread, verdicts

ENDING = ".cpython-311-x86_64-linux-gnu.so"


@pytest.fixture(autouse=True)
def environment(machine):
    pip_install(machine, "good", "1.0", {"good/_C.so": GOOD})
    for package in ("flat", "space/inner", "build/lib.linux-x86_64/flat"):
        machine.write(f"my project/{package}/__init__.py", "")
        machine.write(f"my project/{package}/_C.so", BAD)
    machine.write(f"my project/top{ENDING}", BAD)
    machine.write("my project/space/_C.so", BAD)
    machine.write("my project/build/libstale.so", BAD)


def failing(machine, *operands):
    found = verdicts(check(machine, *operands).expect(1))
    return sorted(path.split("my project/")[1] for path in found if found[path] == "fails")


@pytest.mark.parametrize(
    "line", ["{}", "\ufeff{}", "../../../../my project", "# a remark\r\n\r\n{}  \r"]
)
def test_a_path_file_leads_to_what_python_would_import(machine, line):
    machine.write(f"{SITE}/easy-install.pth", line.format(machine.work / "my project") + "\n")
    imported = ["flat/_C.so", "space/_C.so", "space/inner/_C.so", f"top{ENDING}"]
    for operand in ("venv", SITE):
        assert failing(machine, operand) == imported
    assert failing(machine, "venv", "my project").count("flat/_C.so") == 1


def test_the_finder_of_setuptools(machine):
    finder = "__editable___mine_1_0_finder"
    mapping = {name: str(machine.work / "my project" / name) for name in ("flat", "top", "gone")}
    machine.write(f"{SITE}/__editable__.mine-1.0.pth", f"import {finder}; {finder}.install()")
    machine.write(f"{SITE}/{finder}.py", f"import sys\nMAPPING: dict[str, str] = {mapping}\n")
    assert failing(machine, "venv") == ["flat/_C.so", f"top{ENDING}"]


def test_a_finder_whose_path_holds_quotes(machine):
    folder = machine.write("""it's "my project/flat/_C.so""", BAD).parent
    machine.write(f"{SITE}/a.pth", "import __editable___a; __editable___a.install()")
    machine.write(f"{SITE}/__editable___a.py", f"MAPPING = {dict(flat=str(folder))}\n")
    assert failing(machine, "venv") == ["flat/_C.so"]


def test_a_path_in_another_encoding_is_unread(machine):
    machine.write(f"{SITE}/a.pth", "/home/Jos\xe9/project\n".encode("cp1252"))
    assert unread(check(machine, "venv").expect(0, "UTF-8")) == [f"{SITE}/a.pth"]


def test_what_leads_nowhere_changes_nothing(machine):
    machine.write(f"{SITE}/a.pth", "import os; os.getcwd()\n/no/such/folder\n.\n")
    machine.write(f"{SITE}/good/weights.pth", str(machine.work / "my project"))
    check(machine, "--strict", "venv").expect(0)


def test_the_packages_of_the_base_python(machine):
    base = machine.write("base/lib/python3.11/site-packages/p/_C.so", GOOD).parent.parent
    settings = f"home = {machine.work / 'base/bin'}\ninclude-system-site-packages = "
    machine.write("venv/pyvenv.cfg", settings + "false\n")
    check(machine, "--strict", "venv").expect(0)
    machine.write("venv/pyvenv.cfg", settings + "true\n")
    check(machine, "venv").expect(0, "shared-packages", "base/lib/python3.11/site-packages too")
    check(machine, "--strict", "venv").expect(1)
    check(machine, "--strict", "venv", base).expect(0)


def test_a_package_below_several_namespaces(machine):
    machine.write("other/my project/org/team/ops/__init__.py", "")
    machine.write("other/my project/org/team/ops/_C.so", BAD)
    machine.write(f"{SITE}/a.pth", f"{machine.work}/other/my project\n")
    assert failing(machine, "venv") == ["org/team/ops/_C.so"]


def test_the_exact_finder_of_hatchling(machine):
    package = machine.work / "my project/flat/__init__.py"
    machine.write(f"{SITE}/_mine.pth", "import _editable_impl_mine")
    machine.write(
        f"{SITE}/_editable_impl_mine.py", f"F.install()\nF.map_module('flat', '{package}')"
    )
    assert failing(machine, "venv") == ["flat/_C.so"]
