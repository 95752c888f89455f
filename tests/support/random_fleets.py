"""Writes machines in each format that `gpuarch import` reads."""

import json
from dataclasses import dataclass

import yaml

# The driver's name, Slurm's type, the capability and the PCI id.
MODELS = [
    ("Tesla P100-PCIE-16GB", "p100", 6.0, "15f8"),
    ("Tesla V100-SXM2-32GB", "v100", 7.0, "1db5"),
    ("Tesla T4", "t4", 7.5, "1eb8"),
    ("NVIDIA A100-SXM4-80GB", "a100", 8.0, "20b2"),
    ("NVIDIA GeForce RTX 3090", "rtx_3090", 8.6, "2204"),
    ("NVIDIA L4", "l4", 8.9, "27b8"),
    ("NVIDIA H100 80GB HBM3", "h100", 9.0, "2330"),
    ("NVIDIA B200", "b200", 10.0, "2901"),
]
DRIVERS = ["470.82.01", "535.104.05", "550.90.07", "580.95.05"]


@dataclass
class Host:
    name: str
    gpu: str
    gres: str
    cc: float
    pci_id: str
    count: int
    driver: str


def random_host(random, number):
    name = f"{random.choice(['gpu', 'node-', 'r2n'])}{number:02}"
    return Host(name, *random.choice(MODELS), random.randint(1, 3), random.choice(DRIVERS))


def each(hosts, row):
    return "".join(row.format(h=host) + "\n" for host in hosts)


def cards(host, row):
    return "".join(row.format(h=host, i=index) + "\n" for index in range(host.count))


def by_card(hosts, row):
    return "".join(cards(host, row) for host in hosts)


def kubernetes(hosts):
    items = []
    for host in hosts:
        labels = {"nvidia.com/gpu.product": host.gpu.replace(" ", "-")}
        status = {"capacity": {"nvidia.com/gpu": str(host.count)}}
        items.append({"metadata": {"name": host.name, "labels": labels}, "status": status})
    return {"apiVersion": "v1", "items": items, "kind": "List"}


def slurm_nodes(hosts):
    return [{"name": host.name, "gres": GRES.format(h=host), "features": []} for host in hosts]


RULE = "-" * 15
GRID = "+" + "-" * 12 + "+" + "-" * 32 + "+\n"
GRES = "gpu:{h.gres}:{h.count}"

# Each writes several hosts, with their names and counts.
OF_CLUSTERS = {
    "sinfo": lambda hosts: each(hosts, "{h.name}|" + GRES + "(S:0-1)|ib,avx2|batch*"),
    "sinfo -O": lambda hosts: (
        f"{'PARTITION':12}{'GRES':30}NODELIST\n"
        + each(hosts, "gpu         gpu:{h.gres}:{h.count}                    {h.name}")
    ),
    "sinfo commas": lambda hosts: each(hosts, "{h.name}," + GRES),
    "scontrol": lambda hosts: each(hosts, "NodeName={h.name} Arch=x86_64\n   Gres=" + GRES + "\n"),
    "slurm json": lambda hosts: json.dumps({"nodes": slurm_nodes(hosts)}, indent=2) + "\n",
    "slurm.conf": lambda hosts: each(hosts, "NodeName={h.name} CPUs=8 Gres=" + GRES),
    "gres.conf": lambda hosts: by_card(
        hosts, "NodeName={h.name} Name=gpu Type={h.gres} File=/dev/nvidia{i}"
    ),
    "csv": lambda hosts: "host,gpu,count,queue\n" + each(hosts, "{h.name},{h.gpu},{h.count},gpu"),
    "csv ;": lambda hosts: "GPUs;Node\n" + each(hosts, '"{h.count}x {h.gpu}";{h.name}'),
    "csv bare": lambda hosts: each(hosts, "{h.name},{h.count}x {h.gpu}"),
    "markdown": lambda hosts: (
        "| Host | Cards | Model |\n|---|---|---|\n"
        + each(hosts, "| {h.name} | {h.count} | {h.gpu} |")
    ),
    "grid": lambda hosts: (
        f"{GRID}| {'Node':10} | {'GPU':30} |\n{GRID}"
        + each(hosts, "| {h.name:10} | {h.count} x {h.gpu:26} |\n" + GRID.strip())
    ),
    "pdsh": lambda hosts: by_card(hosts, "{h.name}: {h.gpu}, {h.cc}, {h.driver}"),
    "clush -b": lambda hosts: "".join(
        f"{RULE}\n{host.name}\n{RULE}\n" + cards(host, "GPU {i}: {h.gpu} (UUID: GPU-0)")
        for host in hosts
    ),
    "kubectl json": lambda hosts: json.dumps(kubernetes(hosts), indent=4) + "\n",
    "kubectl yaml": lambda hosts: yaml.dump(kubernetes(hosts)),
    "kubectl describe": lambda hosts: each(
        hosts,
        "Name:    {h.name}\nRoles:   <none>\nLabels:  nvidia.com/gpu.product={h.gres}\n"
        "Capacity:\n  nvidia.com/gpu:  {h.count}\nEvents:  <none>",
    ),
    "kubectl table": lambda hosts: (
        f"{'NAME':10}STATUS   LABELS\n"
        + each(
            hosts,
            "{h.name:10}Ready    nvidia.com/gpu.count={h.count},nvidia.com/gpu.product={h.gres}",
        )
    ),
    "pbsnodes": lambda hosts: each(
        hosts,
        "{h.name}\n     state = free\n     resources_available.gpu_model = {h.gres}\n"
        "     resources_available.ngpus = {h.count}\n",
    ),
    "lshosts": lambda hosts: (
        "HOST_NAME   gpu_id   gpu_model   gpu_driver   gpu_factor\n"
        + by_card(hosts, "{h.name:10} {i:7} {h.gres:>11} {h.driver:>12} {h.cc:12}")
    ),
    "condor": lambda hosts: each(
        hosts, 'GPUs_DeviceName = "{h.gpu}"\nMachine = "{h.name}"\nTotalGPUs = {h.count}\n'
    ),
}
WITH_DRIVERS = {"pdsh", "lshosts", "smi csv", "smi table", "smi -q", "collect_env"}

# Each writes one machine, without its name.
OF_MACHINES = {
    "smi csv": lambda host: "name, driver_version\n" + cards(host, "{h.gpu}, {h.driver}"),
    "smi -L": lambda host: cards(host, "GPU {i}: {h.gpu} (UUID: GPU-0)"),
    "smi table": lambda host: (
        f"{GRID}| NVIDIA-SMI 1  Driver Version: {host.driver} |\n"
        + cards(host, "|   {i}  {h.gpu}   Off | 00000000:1{i}:00.0 Off |    0 |\n" + GRID.strip())
    ),
    "smi -q": lambda host: (
        f"======NVSMI LOG======\nDriver Version : {host.driver}\n"
        + cards(host, "GPU 00000000:1{i}:00.0\n    Product Name : {h.gpu}")
    ),
    "collect_env": lambda host: (
        "PyTorch version: 2.6.0\nGPU models and configuration:\n"
        + cards(host, "GPU {i}: {h.gpu}")
        + f"\nNvidia driver version: {host.driver}\n"
    ),
    "deviceQuery": lambda host: (
        f"Detected {host.count} CUDA Capable device(s)\n"
        + cards(host, 'Device {i}: "{h.gpu}"\n  CUDA Capability Major/Minor version number: {h.cc}')
    ),
    "llama.cpp": lambda host: (
        f"ggml_cuda_init: found {host.count} CUDA devices:\n"
        + cards(host, "  Device {i}: {h.gpu}, compute capability {h.cc}, VMM: yes")
    ),
    "lspci": lambda host: cards(
        host, "1{i}:00.0 3D controller: NVIDIA Corporation Device {h.pci_id}"
    ),
}

# Each writes one model, without a host or a count.
OF_CLOUDS = {
    "karpenter": "requirements:\n  - key: karpenter.k8s.aws/instance-gpu-name\n"
    "    operator: In\n    values: [{h.gres}]\n",
    "ray": "node_config:\n  guestAccelerators:\n    - acceleratorType: nvidia-{h.gres}\n",
    "skypilot": "resources:\n  accelerators: {h.gres}:{h.count}\n",
    "terraform": 'guest_accelerator {{\n  type  = "nvidia-{h.gres}"\n  count = {h.count}\n}}\n',
}

NOISE = [
    "",
    "",
    "```",
    "me@login:~$ ./report",
    "Thanks, that helped, but the other box still fails",
    "Here is the output:",
    "error: the build stopped",
    "    at line 12, column 7",
    "2026-02-02 09:00:00 INFO started",
    "step1: done",
    "CC=gcc",
    "### Environment",
    "---",
    '{"level": "info"}',
    "name,value",
]
