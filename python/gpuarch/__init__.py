"""CUDA architecture lists for a build script, from the gpuarch program of this package.

>>> import gpuarch
>>> gpuarch.flags("torch", gpu=["A100", "H100"], cuda="13.0")
'8.0;9.0+PTX'
"""

from __future__ import annotations

import importlib.metadata
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Union

__all__ = ["Error", "flags", "program"]

_Word = Union[str, int, "os.PathLike[str]"]
_PROGRAM_NAME = "gpuarch.exe" if os.name == "nt" else "gpuarch"
_STATUS_OF_A_LACKING_MACHINE = 3
# Where one of these options is repeated, only its last value counts.
_TAKING_ONE_LIST = ("fallback", "ptx")


class Error(RuntimeError):
    """gpuarch failed. The text is its message, and `status` is its exit status."""

    def __init__(self, message: str, status: int = _STATUS_OF_A_LACKING_MACHINE) -> None:
        super().__init__(message)
        self.status = status


def program() -> Path:
    """The program that was installed with this module, or else the one on PATH."""
    packages = Path(__file__).absolute().parents[1]
    # `pip install --target` puts it here, and records another place.
    candidates = [packages / "bin" / _PROGRAM_NAME]
    for distribution in importlib.metadata.distributions(name="gpuarch", path=[str(packages)]):
        recorded = distribution.files or []
        candidates += [
            Path(file.locate())
            for file in recorded
            if file.name == _PROGRAM_NAME and file.parent.name in ("bin", "Scripts")
        ]
    for candidate in candidates:
        if candidate.is_file():
            return Path(os.path.normpath(candidate))
    on_path = shutil.which(_PROGRAM_NAME)
    if not on_path:
        raise Error("error: the gpuarch program is missing\n  fix: install this package again")
    return Path(on_path)


def flags(format: str | None = None, **options: bool | _Word | Iterable[_Word] | None) -> str:
    """Returns what `gpuarch flags --format FORMAT` prints, without the last line break.

    Each keyword is the option of its name, with `_` for `-`, and `for_` for `--for`. True gives a
    switch, a list gives several values, and False or None leaves it out. Notes and warnings go
    to standard error. Raises Error where gpuarch fails.
    """
    # PyTorch's release decides which entries a list may have, and the caller's is the one to ask.
    if format == "torch" and options.get("torch") is None and options.get("python") is None:
        options["python"] = sys.executable
    command = [str(program()), "flags", *_arguments({"format": format, **options})]
    try:
        run = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    except OSError as error:
        raise Error(f"error: cannot run {command[0]}: {error.strerror}") from error
    if run.returncode != 0:
        message = run.stderr.strip() or f"error: gpuarch ended with status {run.returncode}"
        raise Error(message, run.returncode)
    sys.stderr.write(run.stderr)
    return run.stdout.rstrip("\n")


def _arguments(options: dict[str, bool | _Word | Iterable[_Word] | None]) -> list[str]:
    words = []
    for keyword, value in options.items():
        option = "--" + keyword.rstrip("_").replace("_", "-")
        if value is True:
            words.append(option)
        elif value is None or value is False:
            continue
        elif isinstance(value, int):
            words.append(f"{option}={value}")
        elif isinstance(value, (str, bytes, os.PathLike)):
            words.append(f"{option}={os.fsdecode(value)}")
        elif isinstance(value, Iterable) and keyword == "driver":
            # They would all follow the last GPU, where only the last of them counts.
            raise TypeError(f"driver={value!r}: give the oldest one, or each in an inventory")
        elif isinstance(value, Iterable) and keyword in _TAKING_ONE_LIST:
            entries = [
                word.partition("=")[2] for each in value for word in _arguments({keyword: each})
            ]
            words += [f"{option}={','.join(entries)}"] if entries else []
        elif isinstance(value, Iterable):
            words += [word for each in value for word in _arguments({keyword: each})]
        else:
            # A float would turn release 2.10 into 2.1.
            raise TypeError(f"{keyword}={value!r}: write the value as a string")
    return words
