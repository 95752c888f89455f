"""What flags cost, alone and through the CMake module, and what a build gains by them."""

from __future__ import annotations

import json
import os
import resource
import shutil
import statistics
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import GPUARCH, SOURCE, Command, Row, Unavailable, medians, ms, program, seconds

INVENTORY = SOURCE / "examples/cluster.yaml"
CORES = len(os.sched_getaffinity(0))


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
    # An inherited list would be judged too, in a second run of the program.
    os.environ.pop("TORCH_CUDA_ARCH_LIST", None)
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


def cpu_seconds(command: Command) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def library() -> Iterator[Row]:
    """What a library that fetches the source costs those who configure it, in CPU time."""
    if shutil.which("gpuarch"):
        raise Unavailable("needs a PATH without gpuarch")
    os.environ.pop("TORCH_CUDA_ARCH_LIST", None)
    example = SOURCE / "examples/library"
    Path("plain").mkdir()
    Path("plain/CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.19)\nproject(demo CUDA)\n"
        f'add_library(demo SHARED "{example}/src/squares.cu")\n'
    )

    def configure(source: Path, *options: str, keeps_cache: bool = False) -> float:
        shutil.rmtree("b", ignore_errors=True)
        if not keeps_cache:
            shutil.rmtree("cache", ignore_errors=True)
        return cpu_seconds([program("cmake"), "-S", source, "-B", "b", *options])

    rounds = [
        (
            configure(Path("plain")),
            configure(example),
            configure(example, keeps_cache=True),
            configure(example, "-DCMAKE_CUDA_ARCHITECTURES=80;90"),
        )
        for _ in range(3)
    ]
    plain, *times = (statistics.median(column) for column in zip(*rounds))
    limits = {"first folder": 5, "later folder": 1.5, "a packager's list": 1.5}
    for (who, most), own in zip(limits.items(), times):
        result = f"{ms(own)} of CPU; plain CUDA project {ms(plain)}: {own / plain:.2f}x"
        yield Row(f"fetched module, {who}", result, f"at most {most}x", own <= most * plain)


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


ROWS: list[Callable[[], Iterator[Row]]] = [
    inventory,
    visible,
    first_run,
    cmake,
    library,
    gain,
    force,
]
