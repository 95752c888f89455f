"""Times whole processes. A command and its peer take turns, so that drift hits both alike."""

from __future__ import annotations

import itertools
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence["str | Path"]

SOURCE = Path(__file__).resolve().parents[1]
GPUARCH = Path(os.environ.get("GPUARCH", SOURCE / "build/gpuarch")).resolve()


class Unavailable(Exception):
    """This machine lacks what a row needs."""


@dataclass
class Row:
    work: str
    result: str
    target: str
    met: bool


def program(name: str) -> Path:
    found = shutil.which(name) or shutil.which(name, path=SOURCE / "build-tools/inspect/bin")
    if not found:
        raise Unavailable(f"needs {name}")
    return Path(found)


def torch_environment() -> Path:
    """The folder of a Python environment that holds a CUDA build of PyTorch."""
    if "GPUARCH_BENCH_ENVIRONMENT" not in os.environ:
        raise Unavailable("needs a PyTorch environment in $GPUARCH_BENCH_ENVIRONMENT")
    return Path(os.environ["GPUARCH_BENCH_ENVIRONMENT"])


def seconds(command: Command) -> float:
    words = [str(word) for word in command]
    quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
    environment = dict(os.environ)
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawnp(words[0], words, environment, file_actions=quiet), 0)
    elapsed = time.perf_counter() - start
    if status != 0:
        raise RuntimeError(f"failed: {' '.join(words)}")
    return elapsed


def medians(
    commands: Sequence[Command], runs: int, before: Callable[[], object] = lambda: None
) -> list[float]:
    """The median time of each, after one run to warm the caches. `before` precedes every run."""
    samples: list[list[float]] = [[] for _ in commands]
    # In every order, since the driver is still cleaning up after one when the next starts.
    orders = itertools.cycle(itertools.permutations(range(len(commands))))
    for order in itertools.islice(orders, runs + 1):
        for index in order:
            before()
            samples[index].append(seconds(commands[index]))
    return [statistics.median(times[1:]) for times in samples]


def peak_megabytes(command: Command) -> float:
    """By GNU time, since a child of Python starts with Python's own peak."""
    if not Path("/usr/bin/time").exists():
        raise Unavailable("needs GNU time")
    timed = ["/usr/bin/time", "-f", "%M", *map(str, command)]
    run = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return int(run.stderr.split()[-1]) * 1024 / 1e6


def ms(time_in_seconds: float) -> str:
    return f"{time_in_seconds * 1000:,.{1 if time_in_seconds < 0.1 else 0}f} ms"
