#!/usr/bin/env python3
"""Measures gpuarch beside its peers. Usage: bench/run.py [ROW...], with nvcc 13 on PATH.

GPUARCH names the program (default build/gpuarch), and GPUARCH_BENCH_ENVIRONMENT a Python
environment that holds PyTorch. The status is 1 when a target is missed.
"""

from __future__ import annotations

import os
import sys
import tempfile

import binaries
import checking
import exec_verdict
import importing
import logs
import planning
import scans
import slimming
from measure import Unavailable

ROWS = [
    *planning.ROWS,
    *exec_verdict.ROWS,
    *binaries.ROWS,
    *checking.ROWS,
    *scans.ROWS,
    *importing.ROWS,
    *slimming.ROWS,
    *logs.ROWS,
]


def main() -> int:
    names = [row.__name__ for row in ROWS]
    if set(sys.argv[1:]) - set(names):
        sys.exit(f"the rows are: {' '.join(names)}")
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["GPUARCH_CACHE_DIR"] = f"{folder}/cache"
        for measure in (row for row in ROWS if row.__name__ in (sys.argv[1:] or names)):
            try:
                for row in measure():
                    line = f"{row.work:48} {row.result:62} {row.target:14}"
                    print(line.rstrip() if row.met else f"{line}MISSED", flush=True)
                    missed |= not row.met
            except Unavailable as lack:
                print(f"{measure.__name__:48} not measured: {lack}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
