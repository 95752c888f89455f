"""The rows about `check`'s own work, apart from reading: a large fleet by many failing files."""

from __future__ import annotations

import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from measure import GPUARCH, Row, peak_megabytes, program, torch_environment

GROUPS = 100
FILES = 10_000
MOST_MEGABYTES = 128
MOST_LINES = 30


def many_failures() -> Iterator[Row]:
    Path("one.cu").write_text("__global__ void one(int *x) { *x = 1; }\n")
    subprocess.run([program("nvcc"), "-c", "-arch=sm_120", "one.cu"], check=True)
    subprocess.run([program("objcopy"), "-j", ".nv_fatbin", "one.o"], check=True)
    Path("objects").mkdir()
    for number in range(FILES):
        shutil.copy("one.o", f"objects/{number}.o")
    capabilities = ["7.5", "8.0", "8.6", "8.9", "9.0"]
    groups = [
        f"- {{name: g{number}, cc: {capabilities[number % 5]}, driver: 580.{number}}}\n"
        for number in range(GROUPS)
    ]
    Path("wide.yaml").write_text("groups:\n" + "".join(groups))

    for form in ("text", "json"):
        # With --allow-uncovered the work is the same, and the status is 0.
        command: list[str | Path] = [GPUARCH, "check", "-i", "wide.yaml", "--allow-uncovered"]
        command += ["-f", form, "objects"]
        # The files were just written, so they are warm, and one run gives both figures.
        start = time.perf_counter()
        megabytes = peak_megabytes(command)
        seconds = time.perf_counter() - start
        yield Row(
            f"check, {GROUPS} groups by {FILES:,} files, {form}",
            f"{seconds:.1f} s, {megabytes:.0f} MB",
            f"< {MOST_MEGABYTES} MB",
            megabytes < MOST_MEGABYTES,
        )


def environment_page() -> Iterator[Row]:
    command: list[str | Path] = [GPUARCH, "check", "-g", "T4,A100,H100,B200", "--allow-uncovered"]
    command.append(torch_environment())
    lines = len(subprocess.run(command, capture_output=True, check=True).stdout.splitlines())
    work = "check, the page for a PyTorch environment"
    yield Row(work, f"{lines} lines", f"<= {MOST_LINES}", lines <= MOST_LINES)


ROWS = [many_failures, environment_page]
