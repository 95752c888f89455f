"""What `gpuarch slim` gains on PyTorch and NVIDIA's libraries, and what it costs."""

from __future__ import annotations

import shutil
import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import GPUARCH, Command, Row, ms, peak_megabytes, seconds, torch_environment

COPY = Path("copy")
SLIM: Command = [GPUARCH, "slim", "-g", "H100", "--driver", "580"]


def copy_packages() -> float:
    """Returns the time of `cp -r`. What an earlier step left to be written is written first."""
    shutil.rmtree(COPY, ignore_errors=True)
    COPY.mkdir()
    (site,) = torch_environment().glob("lib/python*/site-packages")
    seconds(["sync"])
    elapsed = seconds(
        ["cp", "-r", *site.glob("torch"), *site.glob("torch-*"), *site.glob("nvidia*"), COPY]
    )
    seconds(["sync"])
    return elapsed


def gzip_size(library: Path) -> int:
    counted = subprocess.check_output(["sh", "-c", 'gzip -1 <"$0" | wc -c', library])
    return int(counted)


def library_megabytes() -> tuple[float, float]:
    """Of the shared libraries: on the disk, and through `gzip -1` as in an image's layer."""
    libraries = list(COPY.rglob("*.so*"))
    on_disk = sum(library.stat().st_blocks * 512 for library in libraries)
    with ThreadPoolExecutor() as pool:
        return on_disk / 1e6, sum(pool.map(gzip_size, libraries)) / 1e6


def slim_gain() -> Iterator[Row]:
    copy_packages()
    disk_before, packed_before = library_megabytes()
    for ptx in ("highest", "none"):
        seconds([*SLIM, "--ptx", ptx, COPY])
        disk, packed = library_megabytes()
        gain = 1 - packed / packed_before
        result = (
            f"{packed_before:,.0f} to {packed:,.0f} MB gzipped: {gain:.1%};"
            f" {disk_before:,.0f} to {disk:,.0f} MB on disk"
        )
        yield Row(f"slim for an H100, --ptx {ptx}", result, "45%", gain >= 0.45)
    shutil.rmtree(COPY)


def slim_cost() -> Iterator[Row]:
    samples = []
    for _ in range(3):
        peer = copy_packages()
        own = seconds([*SLIM, COPY])
        samples.append((own / peer, own, peer))
    ratio, own, peer = sorted(samples)[1]
    result = f"{ms(own)}; cp -r {ms(peer)}: {ratio:.2f}x"
    yield Row("slim PyTorch and its libraries", result, "at most 2x", ratio <= 2)
    copy_packages()
    memory = peak_megabytes([*SLIM, COPY])
    yield Row("slim PyTorch and its libraries", f"{memory:.0f} MB", "under 128 MB", memory < 128)
    shutil.rmtree(COPY)


ROWS: list[Callable[[], Iterator[Row]]] = [slim_gain, slim_cost]
