"""`check` on the largest libraries of a PyTorch environment, beside cuobjdump."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path

from measure import (
    GPUARCH,
    Command,
    Row,
    Unavailable,
    medians,
    ms,
    peak_megabytes,
    program,
    torch_environment,
)

CHECK: Command = [GPUARCH, "check", "-g", "H100", "--no-libraries"]


def library(name: str) -> Path:
    found = next(torch_environment().glob(f"lib/python*/site-packages/**/{name}"), None)
    if not found:
        raise Unavailable(f"needs {name} in the PyTorch environment")
    return found


def compare(
    work: str, commands: list[Command], runs: int, factor: int, megabytes: int
) -> Iterator[Row]:
    own, peer = medians(commands, runs)
    result = f"{ms(own)}; cuobjdump {ms(peer)}: {peer / own:.0f}x faster"
    yield Row(work, result, f"{factor}x", peer >= factor * own)
    memory, peer_memory = map(peak_megabytes, commands)
    result = f"{memory:.1f} MB; cuobjdump {peer_memory:,.0f} MB"
    yield Row(work, result, f"under {megabytes} MB", memory < megabytes)


def check_library() -> Iterator[Row]:
    path = library("libcublasLt.so.*")
    commands: list[Command] = [[*CHECK, path], [program("cuobjdump"), "-lelf", "-lptx", path]]
    work = f"check libcublasLt ({path.stat().st_size / 1e6:.0f} MB)"
    yield from compare(work, commands, runs=5, factor=100, megabytes=128)


def check_kernels() -> Iterator[Row]:
    path = library("libtorch_cuda.so")
    commands: list[Command] = [
        [*CHECK, "--kernels", path],
        [program("cuobjdump"), "-res-usage", path],
    ]
    work = f"check --kernels libtorch_cuda ({path.stat().st_size / 1e6:.0f} MB)"
    yield from compare(work, commands, runs=3, factor=10, megabytes=256)


ROWS: list[Callable[[], Iterator[Row]]] = [check_library, check_kernels]
