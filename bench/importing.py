"""How the time and the memory of `gpuarch import` grow with a cluster."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import GPUARCH, Command, Row, medians, ms, peak_megabytes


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


ROWS: list[Callable[[], Iterator[Row]]] = [imports]
