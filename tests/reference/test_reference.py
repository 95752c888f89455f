"""Against data that was gathered apart from this project, in the folder $GPUARCH_REFERENCE."""

import csv
import os
import re
from pathlib import Path

import pytest
import yaml
from plans import all_targets

REFERENCE = Path(os.environ["GPUARCH_REFERENCE"]).resolve()
DRIVER_ERRORS = {
    "CUDA_SUCCESS": "",
    "CUDA_ERROR_NO_BINARY_FOR_GPU": "209",
    "CUDA_ERROR_UNSUPPORTED_PTX_VERSION": "222",
}


def rows(path):
    with open(REFERENCE / path) as file:
        found = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert found
    return found


def capability(machine, name):
    """The capability, or the code of the error."""
    machine.write("a.yaml", yaml.dump({"groups": [{"gpu": name}]}))
    result = machine.run("explain", "-i", "a.yaml", "--cuda", "12.9", "-f", "json")
    if result.status == 2:
        return "ambiguous" if "is ambiguous" in result.said else "refused"
    found = {group["cc"] for group in result.json["groups"]}
    # A generation stands for each of its capabilities.
    return found.pop() if len(found) == 1 else "ambiguous"


@pytest.mark.parametrize(
    "row", rows("samples/fatbins/H200-DRIVER-580.tsv"), ids=lambda r: r["file"]
)
def test_fat_binaries(machine, row):
    path = REFERENCE / "samples/fatbins" / row["file"]
    result = machine.run("check", "-g", "H200", "--driver", "580.178.04", "-f", "json", path)
    (group,) = result.json["files"][0]["groups"]
    assert (group["cuda_error"] or "")[-4:-1] == DRIVER_ERRORS[row["driver_result"]]
    # A cubin that was built from older PTX reports that PTX's number. Where a file holds both
    # kinds, its `a` code reports 901.
    if not group["cuda_error"] and "_from_" not in row["file"]:
        targets = result.json["files"][0]["targets"]
        is_marked = group["served_by"].endswith("a") and len(targets) > 1
        number = re.search(r"\d+", group["served_by"])[0]
        assert f"{number}{int(is_marked)}" == row["cuda_arch_that_ran"]


@pytest.mark.parametrize("row", rows("samples/fleet/EXPECTED.tsv"), ids=lambda r: r["file"])
def test_fleets(machine, row):
    result = machine.run("import", REFERENCE / "samples/fleet" / row["file"])
    result.expect({"complete": 0, "partial": 1, "refuse": 2}[row["outcome"]])
    if row["outcome"] != "refuse":
        found = {
            str(group["cc"]) for group in yaml.safe_load(result.out)["groups"] if "cc" in group
        }
        assert found == set(row["compute_capabilities"].split())


# The host names in the samples are made up, and all are of these forms.
SAMPLE_HOST = re.compile(r"[a-z]+(\d+|\[[-\d,]+\])|worker-a")
STATUSES = {"complete": {0}, "partial": {1}, "either": {0, 1}, "refuse": {2}}


IMPORTS = {
    f"{folder}/{row['file']}": row
    for folder in ("import", "import-0.2")
    for row in rows(f"samples/{folder}/EXPECTED.tsv")
}


@pytest.mark.parametrize("name", IMPORTS)
def test_imports(machine, name):
    row = IMPORTS[name]
    path = REFERENCE / "samples" / name
    result = machine.run("import", path)
    assert result.status in STATUSES[row["outcome"]], result.said
    if result.status == 2:
        assert result.out == ""
        return
    groups = yaml.safe_load(result.out)["groups"]
    found = {str(group["cc"]) for group in groups if "cc" in group}
    expected = set(row["capabilities"].split()) - {"-"}
    assert found == expected if result.status == 0 else found <= expected
    for group in groups:
        assert SAMPLE_HOST.fullmatch(group.get("hosts", "n0"))
        assert "cc" in group or group["hosts"] in result.stderr
    stated_drivers = set(re.findall(r"\b[4-6]\d\d\.\d+\.\d+", path.read_text()))
    assert {group["driver"] for group in groups if "driver" in group} == stated_drivers
    planned = machine.run("-i", "-", "--cuda", "12.9", "--allow-uncovered", stdin=result.out)
    assert (planned.status == 2) == (result.status == 1), planned.said
    if row["file"] == "headings.md":
        assert [group["tags"] for group in groups] == [["old"], ["fast"]]


def test_spellings(machine):
    plain = resolved = 0
    for row in rows("facts/gpu-spellings.tsv"):
        answer = capability(machine, row["spelling"])
        is_plain = row["cc"][0].isdigit()
        assert answer in ("ambiguous", "refused") or (is_plain and answer == row["cc"]), row
        plain += is_plain
        resolved += answer == row["cc"]
    assert resolved >= 0.97 * plain


def test_driver_names(machine):
    for row in rows("facts/gpus.tsv"):
        if row["name_kind"] == "driver" and row["cc"] != "?":
            answer = capability(machine, row["name"])
            assert answer == "ambiguous" or re.sub(r"^2\..", "2.x", answer) == row["cc"], row


@pytest.mark.parametrize("row", rows("facts/toolkit_targets.tsv"), ids=lambda r: r["toolkit"])
def test_toolkit_targets(machine, row):
    expected = {f"sm_{name}" for name in row["ptxas_targets"].split()}
    assert all_targets(machine, "--cuda", row["toolkit"]) == expected
