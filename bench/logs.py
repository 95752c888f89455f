"""How long `gpuarch doctor LOG` takes for a large log of a build."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from measure import GPUARCH, Command, Row, medians, ms, peak_megabytes

LOG_BYTES = 100_000_000


def write_log() -> None:
    with open("build.log", "w") as log:
        step = 0
        while log.tell() < LOG_BYTES:
            step += 1
            stamp = f"2026-03-04T05:{step // 60 % 60:02}:{step % 60:02}.1234567Z"
            log.write(
                f"{stamp} [{step}] /usr/local/cuda-12.8/bin/nvcc -I/opt/torch/include -O3 "
                "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 "
                f"-c kernels/k{step}.cu -o k{step}.o\n"
                f"{stamp} \x1b[1mkernels/k{step}.cu(12): warning\x1b[0m: variable is unused\n"
            )
        log.write("GPU 0: NVIDIA H100\nCUDA error: out of memory\n")


def large_log() -> Iterator[Row]:
    write_log()
    command: Command = [GPUARCH, "doctor", "build.log"]
    (time,) = medians([command], 3)
    memory = peak_megabytes(command)
    met = time <= 2 and memory <= 64
    yield Row("doctor, a log of 100 MB", f"{ms(time)} in {memory:.1f} MB", "2 s, 64 MB", met)


ROWS: list[Callable[[], Iterator[Row]]] = [large_log]
