"""Squares numbers on the GPU."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Sequence
from pathlib import Path

_FILE_NAME = "squares.dll" if os.name == "nt" else "libsquares.so"
_library = ctypes.CDLL(str(Path(__file__).with_name(_FILE_NAME)))
_library.squares_compute.restype = ctypes.c_char_p


def compute(values: Sequence[float]) -> list[float]:
    array = (ctypes.c_float * len(values))(*values)
    error = _library.squares_compute(array, len(values))
    if error:
        raise RuntimeError(error.decode())
    return list(array)
