"""Against what a real driver made of newer fat binaries, in the folder $GPUARCH_REFERENCE."""

import csv
import os
from pathlib import Path

import pytest

SAMPLES = Path(os.environ["GPUARCH_REFERENCE"]).resolve() / "samples/fatbins-newer"
ERRORS = {
    "CUDA_SUCCESS": "(0)",
    "CUDA_ERROR_NO_BINARY_FOR_GPU": "(209)",
    "CUDA_ERROR_UNSUPPORTED_PTX_VERSION": "(222)",
}
ROWS = list(
    csv.DictReader((SAMPLES / "H100-DRIVER-580.tsv").read_text().splitlines(), delimiter="\t")
)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_the_driver_agrees(machine, row):
    fleet = ["-g", "H100", "--driver", "580.178.04"]
    (file,) = machine.run("check", *fleet, "-f", "json", SAMPLES / row["file"]).json["files"]
    (group,) = file["groups"]
    assert (group["cuda_error"] or "(0)").endswith(ERRORS[row["driver_result"]])
    assert (group["verdict"] == "native") == (row["cuda_arch_that_ran"] == "900")


def test_the_members_of_concatenated_entries_are_listed(machine):
    assert machine.held_by(SAMPLES / "13.4__concat_80+86.fatbin") == "sm_80 sm_86"
    assert machine.held_by(SAMPLES / "13.5__concat_80+90.fatbin") == "sm_80 sm_90"
