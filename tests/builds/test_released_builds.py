"""A real build that follows a release's manual ends the same way in every later release."""

import pytest
from machine import REPOSITORY, program
from projects import KERNEL
from released import records, replay


@pytest.mark.parametrize("case", records("builds"), ids=lambda case: case["name"])
def test_builds(machine, case):
    for name in ("cmake", "make"):
        program(name)
    machine.use_real_tools()
    machine.env["MODULES"] = str(REPOSITORY / "cmake")
    for name, contents in {"kernel.cu": KERNEL, **case.get("files", {})}.items():
        machine.write(name, contents)
    replay(machine, case)
