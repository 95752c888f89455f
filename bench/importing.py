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


def write_scontrol(nodes: int) -> None:
    with open("input", "w") as file:
        for n in range(nodes):
            file.write(
                f"NodeName=r{n // 40}n{n % 40:02} Arch=x86_64 CoresPerSocket=32\n"
                "   CPUAlloc=0 CPUEfctv=64 CPUTot=64 CPULoad=0.03\n"
                "   AvailableFeatures=ib,avx2\n   ActiveFeatures=ib,avx2\n"
                "   Gres=gpu:a100:4(S:0-1)\n"
                f"   NodeAddr=10.0.{n // 250}.{n % 250} NodeHostName=n{n} Version=23.11.4\n"
                "   RealMemory=512000 AllocMem=0 FreeMem=498000 Sockets=2 Boards=1\n"
                "   State=IDLE ThreadsPerCore=1 TmpDisk=0 Weight=1 Owner=N/A MCS_label=N/A\n"
                f"   Partitions=all,p{n // 40 % 7}\n"
                "   CfgTRES=cpu=64,mem=500G,billing=64,gres/gpu=4\n   AllocTRES=\n\n"
            )


def write_slurm_conf(nodes: int) -> None:
    with open("input", "w") as file:
        for n in range(nodes):
            file.write(f"NodeName=r{n // 40}n{n % 40:02} CPUs=64 Gres=gpu:a100:4 Features=ib\n")
        file.write("PartitionName=all Nodes=ALL\n")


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


def measure(write: Callable[[int], None], nodes: int, runs: int) -> tuple[float, float, str]:
    """The seconds, the megabytes, and the size of the input in words."""
    command: Command = [GPUARCH, "import", "input"]
    write(nodes)
    (time,) = medians([command], runs)
    return time, peak_megabytes(command), f"{Path('input').stat().st_size / 1e6:.0f} MB"


def slurm_imports() -> Iterator[Row]:
    writers = {"sinfo": write_sinfo, "scontrol": write_scontrol, "slurm.conf": write_slurm_conf}
    for name, write in writers.items():
        time, memory, size = measure(write, 10_000, 3)
        work = f"import 10,000 nodes, {name} ({size})"
        yield Row(work, f"{ms(time)} in {memory:.1f} MB", "200 ms", time <= 0.2)
        time, memory, _ = measure(write, 100_000, 1)
        met = time < 2 and memory < 200
        yield Row("  ten times as many", f"{ms(time)} in {memory:.1f} MB", "2 s, 200 MB", met)


def kubectl_imports() -> Iterator[Row]:
    small, memory, size = measure(write_kubectl, 5_000, 3)
    work = f"import 5,000 nodes, kubectl ({size})"
    yield Row(work, f"{ms(small)} in {memory:.1f} MB", "under 64 MB", memory < 64)
    large, memory, _ = measure(write_kubectl, 50_000, 1)
    result = f"{ms(large)} in {memory:.1f} MB: {large / small:.1f}x"
    yield Row("  ten times as many", result, "linear", large < 15 * small)


ROWS: list[Callable[[], Iterator[Row]]] = [slurm_imports, kubectl_imports]
