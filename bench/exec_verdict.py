"""What watching and judging add to a build under `gpuarch exec`."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import GPUARCH, SOURCE, Command, Row, Unavailable, medians, ms, program, seconds

FLEET = ["-g", "A100,H100", "--driver", "580"]
EXEC: Command = [GPUARCH, "exec", "-q", "--strict", *FLEET]
CUDA_FILES = 100
CACHED_FILES = 10
MAKEFILE = """OBJECTS := $(patsubst %.cu,%.o,$(wildcard *.cu))
libk.so: $(OBJECTS)
\tnvcc -shared $(NVCC_GENCODE) $^ -o $@
%.o: %.cu
\t$(CACHE) nvcc -c -Xcompiler -fPIC $(NVCC_GENCODE) $< -o $@
"""
# Each folder of the large tree holds ten files of each kind.
TREE_ENDINGS = [".c", ".h", ".cpp", ".cu", ".py", ".txt", ".json", ".d", ".o", ""]


def write_project(name: str, files: int) -> Path:
    program("nvcc")
    folder = Path(name).resolve()
    folder.mkdir()
    (folder / "Makefile").write_text(MAKEFILE)
    for n in range(files):
        (folder / f"k{n}.cu").write_text(f"__global__ void k{n}(int *out) {{ *out = {n}; }}\n")
    return folder


def exec_build() -> Iterator[Row]:
    """Two runs of one build differ by more than 1%, so each added cost is measured by itself."""
    folder = write_project("hundred", CUDA_FILES)
    make = f"make -j{len(os.sched_getaffinity(0))} -C {folder}"
    # The command's parent is gpuarch, and schedstat starts with its nanoseconds on a processor.
    whole = seconds([*EXEC, "sh", "-c", f"{make} && cat /proc/$PPID/schedstat > watched"])
    watching = int(Path("watched").read_text().split()[0]) / 1e9

    # Judging costs most when the build is up to date, since make is asked as well.
    judged, unjudged = medians([[*EXEC, *make.split()], [*EXEC, "--no-check", *make.split()]], 20)
    share = (watching + judged - unjudged) / whole
    result = (
        f"watching {ms(watching)}, judging {ms(judged - unjudged)} of {whole:.0f} s: {share:.2%}"
    )
    yield Row(f"exec's verdict on {CUDA_FILES} CUDA files", result, "at most 1%", share <= 0.01)


def exec_ccache() -> Iterator[Row]:
    """Builds twice into an empty cache: with the variable exported by hand, and under exec."""
    ccache = SOURCE / "build-tools/ccache/bin/ccache"
    if not ccache.exists():
        raise Unavailable("needs the ccache of scripts/install-test-tools")
    folder = write_project("cached", CACHED_FILES)
    flags = subprocess.check_output([GPUARCH, "-q", *FLEET], text=True).strip()
    launchers: list[Command] = [["env", f"NVCC_GENCODE={flags}"], EXEC]
    hits = []
    for number, launcher in enumerate(launchers):
        in_cache: Command = ["env", f"CCACHE_DIR={folder.parent}/ccache-{number}"]
        for _ in range(2):
            seconds([*in_cache, *launcher, "make", "-B", "-C", folder, f"CACHE={ccache}"])
        counts = subprocess.check_output([*in_cache, ccache, "--print-stats"], text=True)
        hits.append(int(counts.split("direct_cache_hit")[1].split()[0]))
    result = f"{hits[1]} of {CACHED_FILES}, and {hits[0]} without gpuarch"
    met = hits[0] == hits[1] == CACHED_FILES
    yield Row("ccache's hits in a second build under exec", result, "as many", met)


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


ROWS: list[Callable[[], Iterator[Row]]] = [exec_build, exec_ccache, exec_tree]
