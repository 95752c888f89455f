"""Each format by itself. The expected values are model-labelled."""

import json

import pytest
from importing import SAMPLES, groups, read, sample

# Hosts, capability, count and driver of each group.
EXPECTED = {
    "device-query.txt": [(None, 8.0, 1, None), (None, 8.9, 1, None)],
    "llama-log.txt": [(None, 5.2, 1, None), (None, 8.9, 2, None)],
    "lspci.txt": [(None, 5.0, 1, None), (None, 8.0, 1, None), (None, 9.0, 2, None)],
    "pbsnodes.txt": [("birch4", 3.7, 8, None), ("birch2", 6.1, 2, None), ("birch1", 8.0, 4, None)],
    "qhost.txt": [("larch1", 7.0, None, None), ("larch3", 8.6, None, None)],
    "lshosts.txt": [("alder2", 7.5, 1, "470.82.01"), ("alder1", 8.0, 2, "535.104.05")],
    "condor-long.txt": [
        ("hazel3.example.org", 7.0, None, None),
        ("hazel3.example.org", 7.5, None, None),
        ("hazel1.example.org", 8.9, 4, None),
    ],
    "condor-table.txt": [
        ("hazel3.example.org", 7.0, 1, None),
        ("hazel1.example.org", 8.9, 4, None),
    ],
    "gres.conf": [("fir03", 7.5, 1, None), ("fir[01-02]", 8.0, 4, None)],
    "describe.txt": [("ash-1", 8.9, 2, "550.90.07")],
    "kubectl-table.txt": [("ash-3", 7.5, 1, None), ("ash-1", 8.9, 2, None)],
    "site.md": [("elm[1-3]", 8.0, 4, None), ("elm8", 8.6, 2, None)],
    "site.rst": [("elm10", 7.5, None, None), ("elm[1-3]", 8.0, 4, None), ("elm8", 8.6, 2, None)],
}


def found(result):
    return groups(result, "hosts", "cc", "count", "driver")


@pytest.mark.parametrize("name", EXPECTED)
def test_each_format(machine, name):
    assert found(machine.run("import", SAMPLES / name).expect(0)) == EXPECTED[name]


def test_all_formats_in_one_paste(machine):
    result = read(machine, "\nAnd here is the next:\n\n".join(map(sample, EXPECTED))).expect(0)
    named = {(hosts, cc) for rows in EXPECTED.values() for hosts, cc, *_ in rows}
    assert set(groups(result, "hosts", "cc")) == named


def test_collect_env_that_lost_its_line_ends(machine):
    whole = read(machine, sample("collect-env.txt")).stdout
    assert read(machine, sample("collect-env.txt").replace("\n", " ")).expect(0).stdout == whole


@pytest.mark.parametrize("name", ["smi-list.txt", "llama-log.txt"])
def test_other_reports_that_lost_their_line_ends(machine, name):
    joined = " ".join(sample(name).splitlines()[:5])
    assert read(machine, joined).expect(0).stdout == read(machine, sample(name)).stdout


def test_device_query_gives_the_level_of_the_driver(machine):
    assert groups(machine.run("import", SAMPLES / "device-query.txt"), "cuda") == [("12.4",)] * 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- **GPU**: 2x RTX 3090\n- Driver: 535.104.05\n", [(None, 8.6, 2, "535.104.05")]),
        ('  Model: "nVidia GA107GL [A2 / A16]"\n', [(None, 8.6, 1, None)]),
        (
            "  Device 0: AMD Radeon RX 7900 XTX, compute capability 11.0\nGPU 0: Tesla T4\n",
            [(None, 7.5, 1, None)],
        ),
        (
            "GPU 0: Tesla T4\nGPU 0: Tesla T4\nGPU 1: Tesla T4\n",
            [(None, 7.5, 1, None), (None, 7.5, 2, None)],
        ),
        (
            "Device 0: Intel(R) Emulation Device,\tcompute capability 1.2\nGPU 0: T4\n",
            [(None, 7.5, 1, None)],
        ),
        (
            "kind: Node\nmetadata:\n  name: w1\n  ...\n  labels:\n    nvidia.com/gpu.product: T4\n",
            [("w1", 7.5, None, None)],
        ),
        ("> GPU 0: Tesla T4\n> GPU 1: Tesla T4\n", [(None, 7.5, 2, None)]),
        ("0: GPU 0: Tesla T4\n1: GPU 0: NVIDIA L4\n", [(None, 7.5, 1, None), (None, 8.9, 1, None)]),
        (
            '"nvidia.com/gpu.count": "2",\n"nvidia.com/gpu.product": "NVIDIA-L4",\n',
            [(None, 8.9, 2, None)],
        ),
        (
            "w1.example.org 4 NVIDIA L40 8.9\nw2.example.org 0 undefined undefined\n",
            [("w1.example.org", 8.9, 4, None)],
        ),
    ],
)
def test_short_reports(machine, text, expected):
    assert found(read(machine, text).expect(0)) == expected


def node(labels, capacity):
    metadata = {"name": "w1", "labels": {f"nvidia.com/{key}": labels[key] for key in labels}}
    status = {"capacity": {f"nvidia.com/{key}": capacity[key] for key in capacity}}
    return json.dumps({"kind": "Node", "metadata": metadata, "status": status})


T4 = {"gpu.product": "Tesla-T4", "gpu.count": "1"}


@pytest.mark.parametrize(
    ("labels", "capacity", "expected"),
    [
        (T4, {"gpu": "3"}, [(7.5, 1), (None, 2)]),
        (T4 | {"gpu.replicas": "3"}, {"gpu": "3"}, [(7.5, 1)]),
        (T4, {"gpu": "1", "A100": "2"}, [(7.5, 1), (8.0, None)]),
        ({}, {"GA102GL_A10": "2", "hostdev": "4"}, [(8.6, None)]),
        (
            T4 | {"mig-1g.6gb.product": "NVIDIA-A30-MIG-1g.6gb"},
            {"gpu": "1"},
            [(7.5, 1), (8.0, None)],
        ),
    ],
)
def test_a_kubernetes_node_keeps_the_cards_that_its_labels_omit(
    machine, labels, capacity, expected
):
    result = read(machine, node(labels, capacity)).expect(int((None, 2) in expected))
    assert groups(result, "cc", "count") == expected


@pytest.mark.parametrize("name", ["nodes.json", "nodes.yaml"])
def test_kubectl_among_other_text(machine, name):
    pod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: trainer\n"
    text = f'{{"level": "info"}}\n{pod}Nodes:\n{sample(name)}{sample(name)}n1,V100\nand a P100\n'
    result = read(machine, text).expect(1, f"<stdin>:{text.count(chr(10))}: this line speaks")
    assert [cc for (cc,) in groups(result, "cc")] == [7.0, 7.5, 8.9, 9.0, 10.3]


def test_lsf_drops_the_blanks_of_a_name_and_the_host_of_a_further_card(machine):
    text = """\
HOST_NAME   ID                MODEL   MUSED
n1           0   NVIDIAH10080GBHBM3      0M
             1   NVIDIAH10080GBHBM3      0M
n2           0      NVIDIAA10040GBP      0M
             1      NVIDIAGeForceRT      0M
"""
    result = read(machine, text).expect(1, "n2: 'NVIDIAGeForceRT' is not a known GPU")
    assert groups(result, "hosts", "cc", "count") == [
        ("n2", 8.0, 1),
        ("n1", 9.0, 2),
        ("n2", None, 1),
    ]


def test_the_compact_table_of_htcondor(machine):
    text = """\
Machine         Platform     FreGPU TotGPUs Capability DeviceNames

n1.example.org  x64/Alma9         2       4        8.0 NVIDIA A100-SXM4-80GB
n2.example.org  x64/Alma9         0       2
n3.example.org  x64/Alma9         1       1            NVIDIA Z9
"""
    assert groups(read(machine, text).expect(1), "hosts", "cc", "count") == [
        ("n1.example.org", 8.0, 4),
        ("n2.example.org", None, 2),
        ("n3.example.org", None, 1),
    ]


def test_the_nested_ads_and_the_slots_of_htcondor(machine):
    text = """\
GPUs_GPU_1 = [ Capability = 6.1; DeviceName = "NVIDIA TITAN X"; Id = "GPU-1" ]
Machine = "n1.example.org"
TotalGPUs = 1

Machine = "n1.example.org"
TotalGPUs = 1
"""
    assert groups(read(machine, text).expect(0), "cc", "count") == [(6.1, 1)]


def test_the_device_lines_of_xla(machine):
    text = "I service.cc:176]   StreamExecutor device (0): Tesla T4, Compute Capability 7.5\n"
    assert groups(read(machine, text).expect(0), "gpu", "cc") == [("Tesla T4", 7.5)]
