"""Logs with their right answers."""

import csv
import os
from pathlib import Path

import pytest

LOGS = Path(os.environ["GPUARCH_REFERENCE"]).resolve() / "samples/logs"
ROWS = list(csv.DictReader((LOGS / "EXPECTED.tsv").read_text().splitlines(), delimiter="\t"))


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_a_log_gets_its_cause(machine, row):
    result = machine.run("doctor", LOGS / row["file"], "-f", "json")
    assert result.json["cause"] == row["cause"]
    assert row["the report must hold"].strip("-") in result.said
