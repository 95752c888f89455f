"""How long `gpuarch doctor LOG` takes for a large log of a build."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from measure import GPUARCH, Command, Row, medians, ms, peak_megabytes

LOG_BYTES = 100_000_000


def lines_of_a_build(step: int) -> str:
    stamp = f"2026-03-04T05:{step // 60 % 60:02}:{step % 60:02}.1234567Z"
    return (
        f"{stamp} [{step}] /usr/local/cuda-12.8/bin/nvcc -I/opt/torch/include -O3 "
        "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 "
        f"-c kernels/k{step}.cu -o k{step}.o\n"
        f"{stamp} \x1b[1mkernels/k{step}.cu(12): warning\x1b[0m: variable is unused\n"
    )


def lines_of_messages_and_facts(step: int) -> str:
    return (
        f"[rank{step % 8}]: step {step}: CUDA error: out of memory ({step} bytes)\n"
        f"[rank{step % 8}]: torch 2.5.1+cu124 on NVIDIA H100, step {step}\n"
        f"TORCH_CUDA_ARCH_LIST='8.0;9.0' make part{step}\n"
    )


def time_log(title: str, lines_of_step: Callable[[int], str]) -> Row:
    with open("build.log", "w") as log:
        step = 0
        while log.tell() < LOG_BYTES:
            step += 1
            log.write(lines_of_step(step))
        log.write("GPU 0: NVIDIA H100\nCUDA error: out of memory\n")
    command: Command = [GPUARCH, "doctor", "build.log"]
    (time,) = medians([command], 3)
    memory = peak_megabytes(command)
    met = time <= 2 and memory <= 64
    return Row(title, f"{ms(time)} in {memory:.1f} MB", "2 s, 64 MB", met)


def large_log() -> Iterator[Row]:
    yield time_log("doctor, a log of 100 MB", lines_of_a_build)
    yield time_log("the same, with a message or a fact on each line", lines_of_messages_and_facts)


ROWS: list[Callable[[], Iterator[Row]]] = [large_log]
