#!/usr/bin/env python3
"""Measures gpuarch beside its peers. Usage: bench/run.py [ROW...], with nvcc 13 on PATH.

GPUARCH names the program (default build/gpuarch). The status is 1 when a target is missed.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import Command, Row, Unavailable, medians, ms, peak_megabytes, seconds

SOURCE = Path(__file__).resolve().parents[1]
GPUARCH = Path(os.environ.get("GPUARCH", SOURCE / "build/gpuarch")).resolve()
INVENTORY = SOURCE / "examples/cluster.yaml"
CORES = len(os.sched_getaffinity(0))


def program(name: str) -> Path:
    found = shutil.which(name) or shutil.which(name, path=SOURCE / "build-tools/inspect/bin")
    if not found:
        raise Unavailable(f"needs {name}")
    return Path(found)


def flags(*arguments: str) -> list[str]:
    return subprocess.check_output([GPUARCH, "-q", *arguments], text=True).split()


def inventory() -> Iterator[Row]:
    if shutil.which("nvidia-smi"):
        raise Unavailable("needs a machine without a GPU")
    own, peer = medians([[GPUARCH, "-i", INVENTORY], [program("nvcc"), "--version"]], 300)
    result = f"{ms(own)}; nvcc --version {ms(peer)}: {own / peer:.2f}x"
    yield Row("flags from an inventory, cached", result, "at most 2x", own <= 2 * peer)


def visible() -> Iterator[Row]:
    smi: Command = [program("nvidia-smi"), "--query-gpu=compute_cap", "--format=csv"]
    own, peer, query = medians([[GPUARCH], smi, [program("__nvcc_device_query")]], 60)
    work = "flags from the visible GPUs, cached"
    yield Row(work, f"{ms(own)}; nvidia-smi {ms(peer)}", "within 10%", own <= 1.1 * peer)
    result = f"__nvcc_device_query {ms(query)}: {query / own:.1f}x faster"
    yield Row(work, result, "-", True)


def first_run() -> Iterator[Row]:
    gpus = ["-g", "75,80,86,89,90,100,103,120"]
    nvcc: Command = [program("nvcc"), *flags(*gpus), "-c", SOURCE / "kernels/probe.cu"]
    own, peer = medians(
        [[GPUARCH, *gpus], nvcc], 5, lambda: shutil.rmtree("cache", ignore_errors=True)
    )
    wanted = 30 if CORES >= 16 else 8
    result = f"{ms(own)}; nvcc {ms(peer)}: {peer / own:.1f}x faster"
    yield Row(f"first run, 8 targets, {CORES} cores", result, f"{wanted}x", peer >= wanted * own)


def cmake() -> Iterator[Row]:
    """CMake's own profile gives the module's share; two whole runs differ by more than it costs."""
    shutil.copy(INVENTORY, "gpuarch.yaml")
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.18)\nproject(demo CUDA)\ninclude(GpuArchDetect)\n"
        f'add_library(demo "{SOURCE}/kernels/probe.cu")\n'
    )
    configure: Command = [
        program("cmake"),
        "-B",
        "b",
        f"-DCMAKE_MODULE_PATH={SOURCE}/cmake",
        f"-DGPUARCH_EXECUTABLE={GPUARCH}",
        "--profiling-format=google-trace",
        "--profiling-output=trace",
    ]
    for state, stale, most in (("cached", ["b"], 0.03), ("empty cache", ["b", "cache"], 0.04)):
        samples = []
        for _ in range(5):
            for folder in stale:
                shutil.rmtree(folder, ignore_errors=True)
            whole = seconds(configure)
            own = module_seconds(json.loads(Path("trace").read_text()))
            samples.append((own / (whole - own), own, whole - own))
        share, own, rest = sorted(samples)[2]
        yield Row(
            f"include(GpuArchDetect), {state}",
            f"{ms(own)} on {ms(rest)}: {share:.1%}",
            f"at most {most:.0%}",
            share <= most,
        )
    os.remove("gpuarch.yaml")


def module_seconds(events: list[dict[str, object]]) -> float:
    start = next(i for i, event in enumerate(events) if "'GpuArchDetect'" in str(event.get("args")))
    depth = 0
    for event in events[start:]:
        depth += 1 if event["ph"] == "B" else -1
        if depth == 0:
            return (int(str(event["ts"])) - int(str(events[start]["ts"]))) / 1e6
    raise RuntimeError("the profile is cut short")


def gain() -> Iterator[Row]:
    nvcc: Command = [program("nvcc"), "-c", SOURCE / "bench/kernels.cu", "-o"]
    own, peer = medians(
        [[*nvcc, "own.o", *flags("-g", "A100,H100")], [*nvcc, "all.o", "-arch=all-major"]], 3
    )
    small, large = (Path(name).stat().st_size / 1e6 for name in ("own.o", "all.o"))
    work = "30 kernels for A100 + H100"
    yield Row(work, f"{ms(own)}; all-major {ms(peer)}: {peer / own:.1f}x faster", "-", True)
    yield Row(
        work, f"{small:.2f} MB; all-major {large:.2f} MB: {large / small:.1f}x smaller", "-", True
    )


def force() -> Iterator[Row]:
    under_force = [str(GPUARCH), "exec", "-q", "--force", "-g", "A100,H100", "printenv", "NVCC"]
    stand_in = subprocess.run(
        under_force, capture_output=True, text=True, check=True
    ).stdout.strip()
    os.environ["GPUARCH_FORCE_LOG"] = os.devnull
    call: Command = ["--dryrun", "-c", SOURCE / "kernels/probe.cu"]
    own, peer = medians(
        [[stand_in, *call, "-arch=sm_50"], [program("nvcc"), *call, *flags("-g", "A100,H100")]], 200
    )
    result = f"{ms(own)}; nvcc alone {ms(peer)}: {ms(own - peer)} added"
    yield Row("one nvcc call under --force", result, "under 5 ms", own - peer < 0.005)


def check() -> Iterator[Row]:
    library = next(program("nvcc").resolve().parents[1].glob("lib64/libcublasLt.so.*"), None)
    if not library:
        raise Unavailable("needs libcublasLt")
    commands: list[Command] = [
        [GPUARCH, "check", "-g", "H100", library],
        [program("cuobjdump"), "-lelf", "-lptx", library],
    ]
    own, peer = medians(commands, 5)
    memory, peer_memory = map(peak_megabytes, commands)
    work = f"check libcublasLt ({library.stat().st_size / 1e6:.0f} MB)"
    yield Row(
        work, f"{ms(own)}; cuobjdump {ms(peer)}: {peer / own:.0f}x faster", "50x", peer >= 50 * own
    )
    yield Row(
        work, f"{memory:.1f} MB; cuobjdump {peer_memory:,.0f} MB", "under 128 MB", memory < 128
    )


def write_sinfo(nodes: int) -> None:
    models = ["a100", "nvidia_h100_80gb_hbm3", "v100", "l40s", "rtx_3090"]
    with open("input", "w") as file:
        for n in range(nodes):
            for partition in ("all", f"p{n // 40 % 7}"):
                file.write(
                    f"r{n // 40}n{n % 40:02}|gpu:{models[n % 5]}:4(S:0-1)|ib,avx2|{partition}\n"
                )


def write_kubectl(nodes: int) -> None:
    labels = {f"feature.node.kubernetes.io/cpu-cpuid.F{i}": "true" for i in range(80)}
    labels |= {"nvidia.com/gpu.product": "NVIDIA-L4", "nvidia.com/gpu.count": "4"}
    images = [
        {"names": [f"example.org/image{i}@sha256:{'f' * 64}"], "sizeBytes": 1} for i in range(62)
    ]
    status = {"capacity": {"nvidia.com/gpu": "4"}, "images": images}
    node = json.dumps(
        {"kind": "Node", "metadata": {"labels": labels, "name": "NAME"}, "status": status}, indent=4
    )
    with open("input", "w") as file:
        file.write('{"items": [\n')
        for n in range(nodes):
            file.write("," * bool(n) + node.replace("NAME", f"node-{n}"))
        file.write("]}\n")


def imports() -> Iterator[Row]:
    command: Command = [GPUARCH, "import", "input"]
    for name, write, nodes in (("sinfo", write_sinfo, 10_000), ("kubectl", write_kubectl, 5_000)):
        write(nodes)
        (small,), memory = medians([command], 3), peak_megabytes(command)
        work = f"import {nodes:,} nodes, {name} ({Path('input').stat().st_size / 1e6:.0f} MB)"
        target, met = ("200 ms", small <= 0.2) if name == "sinfo" else ("under 64 MB", memory < 64)
        yield Row(work, f"{ms(small)} in {memory:.1f} MB", target, met)
        write(10 * nodes)
        (large,) = medians([command], 1)
        yield Row(
            "  ten times as many",
            f"{ms(large)}: {large / small:.1f}x",
            "linear",
            large < 15 * small,
        )


ROWS: list[Callable[[], Iterator[Row]]] = [
    inventory,
    visible,
    first_run,
    cmake,
    gain,
    force,
    check,
    imports,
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
                    line = f"{row.work:42}{row.result:62}{row.target:14}"
                    print(line.rstrip() if row.met else f"{line}MISSED", flush=True)
                    missed |= not row.met
            except Unavailable as lack:
                print(f"{measure.__name__:42}not measured: {lack}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
