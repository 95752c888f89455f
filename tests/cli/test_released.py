"""What a release promised holds in every later one. Add to tests/released; never edit it."""

import pytest
from released import RELEASED, groups_of, json_keys, records, replay, set_scene_for


@pytest.fixture(autouse=True)
def scene(machine, case):
    set_scene_for(machine, case)


@pytest.mark.parametrize("case", records("commands"), ids=lambda case: case["run"])
def test_command_lines(machine, case):
    replay(machine, case)


@pytest.mark.parametrize("case", records("options"), ids=lambda case: case["command"])
def test_every_option_is_still_taken(machine, case):
    for spelling in case["takes"]:
        line = case["command"].replace("OPTION", spelling)
        result = machine.shell(line)
        assert result.status == 0, f"{line}\n{result.stderr}"


@pytest.mark.parametrize("case", records("json"), ids=lambda case: case["run"])
def test_json_keys_and_their_types(machine, case):
    report = machine.shell(case["run"]).json
    assert set(case["keys"].split()) <= json_keys(report)
    assert set(case["codes"]) <= {entry["code"] for entry in report["diagnostics"]}
    assert report["version"] == 1


@pytest.mark.parametrize("case", records("inventories"), ids=lambda case: case["file"])
def test_inventories_open_whole(machine, case):
    assert groups_of(machine, RELEASED / case["file"]) == case["groups"]
