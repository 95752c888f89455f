"""`check` on the real packages and environments of table.yaml. scripts/test-published runs this."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from machine import GPUARCH, REPOSITORY

HERE = Path(__file__).parent
DOWNLOADS = Path(os.environ.get("GPUARCH_PUBLISHED", REPOSITORY / "build-tools/published"))
KINDS = ("wheel", "installed", "environment")
STATUSES = {"clean": (0, 0), "warns": (0, 1), "fails": (1, 1)}  # without --strict, and with it
# No package's code is run, and every machine gets the same files.
PIP_OPTIONS = ["--quiet", "--no-deps", "--only-binary=:all:", "--python-version=3.11"]
PIP_OPTIONS += [f"--platform=manylinux_2_{minor}_x86_64" for minor in range(17, 40)]
PIP_OPTIONS += ["--platform=manylinux2014_x86_64"]


def cases():
    for row in yaml.safe_load((HERE / "table.yaml").read_text()):
        (kind,) = set(KINDS) & set(row)
        size = "small" if row.get("small") else "large"
        for gpus, driver, answer, phrase in row["cases"]:
            name = f"{size}-{kind}-{row[kind]}-{gpus}-{driver}"
            yield pytest.param(kind, row[kind], gpus, driver, answer, phrase, id=name)


def fetched(kind, name):
    """The path to check, which is downloaded once."""
    folder = DOWNLOADS / f"{kind}-{name}"
    stamp = folder / "pins"
    pins = (HERE / f"environments/{name}.txt").read_text() if kind == "environment" else f"{name}\n"
    if not stamp.exists() or stamp.read_text() != pins:
        shutil.rmtree(folder, ignore_errors=True)
        action = ["install", "--no-compile", "--target", folder / "site-packages"]
        if kind == "wheel":
            action = ["download", "--dest", folder]
        command = [sys.executable, "-m", "pip", *action, *PIP_OPTIONS, *pins.split()]
        subprocess.run(command, check=True)
        stamp.write_text(pins)
    return next(folder.glob("*.whl")) if kind == "wheel" else folder / "site-packages"


@pytest.mark.parametrize(("kind", "name", "gpus", "driver", "answer", "phrase"), cases())
def test_the_answer(tmp_path, kind, name, gpus, driver, answer, phrase):
    command = [GPUARCH, "check", "--gpu", gpus, "--driver", str(driver), fetched(kind, name)]
    # A package alone lacks the libraries that it depends on.
    if kind != "environment":
        command.append("--no-libraries")
    plain, strict = (
        subprocess.run([*command, *more], cwd=tmp_path, env={}, capture_output=True, text=True)
        for more in ([], ["--strict"])
    )
    assert (plain.returncode, strict.returncode) == STATUSES[answer], plain.stdout + plain.stderr
    assert phrase in " ".join(plain.stdout.split())
