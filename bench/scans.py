"""`check` on a whole PyTorch environment, and on an image of it."""

from __future__ import annotations

import hashlib
import json
import shlex
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import GPUARCH, Command, Row, medians, ms, peak_megabytes, torch_environment

CHECK: Command = [GPUARCH, "check", "--gpu", "H100", "--driver", "580", "--allow-uncovered"]


def file_sizes(folder: Path) -> list[int]:
    return [each.stat().st_size for each in folder.rglob("*") if each.is_file()]


def environment() -> Iterator[Row]:
    folder = torch_environment()
    head = f"find {shlex.quote(str(folder))} -type f -print0 | xargs -0 head -q -c 8"
    own, peer = medians([[*CHECK, folder], ["sh", "-c", head]], 15)
    work = f"check an environment ({sum(file_sizes(folder)) / 1e9:.1f} GB)"
    result = f"{ms(own)}; head {ms(peer)}: {own / peer:.2f}x"
    yield Row(work, result, "at most 1.5x", own <= 1.5 * peer)


def many_files() -> Iterator[Row]:
    """Each file is read, since its name does not say what it is."""
    Path("many").mkdir()
    Path("many/k.ptx").write_text(".version 8.0\n.target sm_80\n.visible .entry k() { ret; }\n")
    before = peak_megabytes([*CHECK, "many"])
    for number in range(200):
        folder = Path(f"many/{number}")
        folder.mkdir()
        for name in range(1000):
            (folder / str(name)).write_text("text")
    after = peak_megabytes([*CHECK, "many"])
    result = f"{after:.1f} MB; without them {before:.1f} MB"
    yield Row("check 200,000 files without GPU code", result, "no growth", after < before + 1)


def write_image(folder: Path) -> None:
    """A Docker archive with one gzip layer, as the containerd store saves it."""
    pack = f"tar -C {shlex.quote(str(folder))} -c . | gzip -1 > layer.tar.gz"
    subprocess.run(["bash", "-o", "pipefail", "-c", pack], check=True)
    config = json.dumps({"config": {"Env": []}})
    config_name = f"{hashlib.sha256(config.encode()).hexdigest()}.json"
    Path(config_name).write_text(config)
    manifest = [{"Config": config_name, "Layers": ["layer.tar.gz"]}]
    Path("manifest.json").write_text(json.dumps(manifest))
    parts = ["layer.tar.gz", config_name, "manifest.json"]
    subprocess.run(["tar", "-cf", "image.tar", *parts], check=True)


def scratch_bytes(process: int) -> int:
    """Temporary files have no name, so they are found among the open ones."""
    try:
        files = Path(f"/proc/{process}/fd").iterdir()
        return sum(each.stat().st_size for each in files if each.stat().st_nlink == 0)
    except OSError:
        return 0


def peak_scratch_bytes(command: Command) -> int:
    peak = 0
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, scratch_bytes(process.pid))
            time.sleep(0.005)
    return peak


def image() -> Iterator[Row]:
    folder = torch_environment()
    write_image(folder)
    command: Command = [*CHECK, "image.tar"]
    own, peer = medians([command, ["gzip", "-dc", "layer.tar.gz"]], 1)
    work = f"check its image ({Path('image.tar').stat().st_size / 1e9:.1f} GB packed)"
    result = f"{own:.1f} s; gzip -dc {peer:.1f} s: {own / peer:.2f}x"
    yield Row(work, result, "at most 1.3x", own <= 1.3 * peer)
    memory = peak_megabytes(command)
    yield Row(work, f"{memory:.1f} MB of memory", "under 256 MB", memory < 256)
    scratch, largest = peak_scratch_bytes(command), max(file_sizes(folder))
    result = f"{scratch / 1e6:.0f} MB of scratch; its largest file {largest / 1e6:.0f} MB"
    yield Row(work, result, "no more", 0 < scratch <= largest)


ROWS: list[Callable[[], Iterator[Row]]] = [environment, many_files, image]
