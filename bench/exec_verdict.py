"""What watching and judging add to a build under `gpuarch exec`."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import GPUARCH, Command, Row, medians, ms, program, seconds

EXEC: Command = [GPUARCH, "exec", "-q", "--strict", "-g", "A100,H100", "--driver", "580"]
CUDA_FILES = 100
MAKEFILE = """OBJECTS := $(patsubst %.cu,%.o,$(wildcard *.cu))
libk.so: $(OBJECTS)
\tnvcc -shared $(NVCC_GENCODE) $^ -o $@
%.o: %.cu
\tnvcc -c -Xcompiler -fPIC $(NVCC_GENCODE) $< -o $@
"""
# Each folder of the large tree holds ten files of each kind.
TREE_ENDINGS = [".c", ".h", ".cpp", ".cu", ".py", ".txt", ".json", ".d", ".o", ""]


def exec_build() -> Iterator[Row]:
    """Two runs of one build differ by more than 1%, so each added cost is timed by itself."""
    program("nvcc")
    folder = Path("hundred")
    folder.mkdir()
    (folder / "Makefile").write_text(MAKEFILE)
    for n in range(CUDA_FILES):
        (folder / f"k{n}.cu").write_text(f"__global__ void k{n}(int *out) {{ *out = {n}; }}\n")
    jobs = f"-j{len(os.sched_getaffinity(0))}"
    whole = seconds([*EXEC, "--no-check", "make", jobs, "-C", folder])

    # A dry run writes the same rows as a compile, and does little else.
    dry: Command = ["nvcc", "--dryrun", "-c", "-arch=sm_80", folder / "k0.cu"]
    watched, plain = medians([[*dry, "--time=rows.csv"], dry], 100)
    watching = max(watched - plain, 0) * (CUDA_FILES + 1)

    renew: Command = ["touch", *folder.glob("*.o"), folder / "libk.so"]
    judged, unjudged = medians([[*EXEC, *renew], [*EXEC, "--no-check", *renew]], 20)
    share = (watching + judged - unjudged) / whole
    result = (
        f"watching {ms(watching)}, judging {ms(judged - unjudged)} of {whole:.0f} s: {share:.2%}"
    )
    yield Row(f"exec's verdict on {CUDA_FILES} CUDA files", result, "at most 1%", share <= 0.01)


def exec_tree() -> Iterator[Row]:
    program("nvcc")
    for number in range(1000):
        folder = Path(f"tree/{number // 30}/{number}")
        folder.mkdir(parents=True)
        for n in range(100):
            (folder / f"file{n}{TREE_ENDINGS[n % len(TREE_ENDINGS)]}").write_text("x")
    Path("tree/k.cu").write_text("__global__ void k(int *out) { *out = 1; }\n")
    compile_it = "cd tree; nvcc -c k.cu $NVCC_GENCODE"
    subprocess.run([*map(str, EXEC), "sh", "-c", compile_it], check=True)
    renew: Command = ["sh", "-c", "cd tree; touch k.o"]
    judged, unjudged = medians([[*EXEC, *renew], [*EXEC, "--no-check", *renew]], 10)
    added = judged - unjudged
    yield Row("exec's verdict in 100,000 files", ms(added), "under 300 ms", added < 0.3)
    shutil.rmtree("tree")


ROWS: list[Callable[[], Iterator[Row]]] = [exec_build, exec_tree]
