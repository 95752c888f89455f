"""The tests' own machine keeps them away from the real one."""

import pytest


def test_nothing_is_written_through_a_link_that_leads_outside(machine, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "tool").write_text("real")
    (machine.work / "tool").symlink_to(outside / "tool")
    (machine.work / "folder").symlink_to(outside)
    assert machine.write("tool", "stand-in").read_text() == "stand-in"
    with pytest.raises(AssertionError):
        machine.write("folder/tool", "stand-in")
    assert (outside / "tool").read_text() == "real"
