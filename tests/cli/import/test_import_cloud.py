"""Cloud configuration, Slurm's JSON, and shared cards in Kubernetes."""

import json

import pytest
from importing import groups, read


def pool(*requirements):
    lines = "".join(
        f"        - key: karpenter.k8s.aws/instance-{key}\n"
        f"          operator: {operator}\n          values: {values}\n"
        for key, operator, values in requirements
    )
    return (
        "apiVersion: karpenter.sh/v1\nkind: NodePool\nspec:\n  template:\n    spec:\n"
        f"      requirements:\n{lines}      taints:\n        - key: nvidia.com/gpu\n"
    )


def capabilities(result):
    return {cc for (cc,) in groups(result, "cc")}


VARIABLE = 'variable "gpu_type" {\n  description = "Which card"\n  default = "nvidia-l4"\n}\n'
POOL = """\
resource "google_container_node_pool" "a" {
  machine_type = "n1-standard-8"
  guest_accelerator {
    type  = var.gpu_type
    count = 2
  }
}
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (pool(("family", "In", "[g5, p4d, m6i]")), {8.0, 8.6}),
        (pool(("family", "In", "\n          - g4dn  # not p3\n          - p5")), {7.5, 9.0}),
        (pool(("category", "In", "[g]"), ("gpu-name", "In", '["t4", "l40s"]')), {7.5, 8.9}),
        (pool(("family", "NotIn", "[p3]"), ("gpu-name", "In", "[a10g]")), {8.6}),
        (pool(("family", "In", "[g4ad, g6]")), {8.9}),
        (
            '{"kind": "NodePool", "requirements": [{"key": "instance-family", "values": ["g5"]}]}',
            {8.6},
        ),
        ("a:\n  InstanceType: m4.large\nb:\n  InstanceType: p3.2xlarge\n", {7.0}),
        (
            "guestAccelerators:\n  - acceleratorType: z/a/nvidia-tesla-p4\n",
            {6.1},
        ),
        ("azure_arm_parameters:\n  vmSize: Standard_NC6s_v3\n", {7.0}),
        ("instance_type: n1-standard-8-nvidia-t4-16gb-1\n", {7.5}),
        ("resources:\n  accelerators: A100-80GB:8\n  cloud: gcp\n", {8.0}),
        ("resources:\n  accelerators: {L4:1, A10G: 2,\n    H100}\n", {8.6, 8.9, 9.0}),
        (
            "any_of:\n  - {region: us-east1, accelerators: 'T4:1'}\n  - accelerators: V100\n",
            {7.0, 7.5},
        ),
        (
            'Nodes_instance_types = [\n  "g5.xlarge",\n  # "p3.2xlarge",\n  "g6e.xlarge"\n]\n',
            {8.6, 8.9},
        ),
        ('  instance_types = ["g5.xlarge"]\n  excluded_instance_types = ["p2.xlarge"]\n', {8.6}),
        ("accelerators:\n- A100:1\n- RTX 6000 Ada:2\n", {8.0, 8.9}),
        ("gpu_type: a6000 ada\n", {8.9}),
        (POOL + VARIABLE, {8.9}),
    ],
)
def test_cloud_configuration(machine, text, expected):
    assert capabilities(read(machine, text).expect(0)) == expected


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        (
            pool(("category", "In", "[g, p]"), ("family", "NotIn", "[g4dn]")),
            "names no instance type",
        ),
        (pool(("family", "In", "[g9z]")), "the family 'g9z'"),
        (pool(("gpu-count", "Gt", "[0]")), "names no instance type"),
        ("machine_family: a2\n", "the family 'a2'"),
        ("instance_type: p9.48xlarge\n", "'p9.48xlarge' is not a known GPU"),
        ("accelerators: [T4:1, Z900:1]\n", "'Z900' is not a known GPU"),
        ("instance_type: {{ .Values.size }}\n", "no input sets this variable"),
        ("size: p3.2xlarge\n", "speaks of a GPU"),
        (POOL, "no input sets this variable"),
    ],
)
def test_what_configuration_leaves_open_is_reported(machine, text, phrase):
    result = read(machine, pool(("family", "In", "[g5]")) + "---\n" + text).expect(1, phrase)
    machine.run("-i", "-", "--cuda", "12.4", stdin=result.stdout).expect(2)


@pytest.mark.parametrize("setting", [VARIABLE, 'gpu_type = "nvidia-l4"\n'])
def test_the_files_of_a_terraform_folder_add_up(machine, setting):
    files = {"main.tf": POOL, "provider.tf": 'provider "google" {}\n', "values.tf": setting}
    for name, text in files.items():
        machine.write(name, text)
    assert capabilities(machine.run("import", *files).expect(0)) == {8.9}


GRES = "gpu:a100:2(S:0,1),gpu:2"
SLURM_JSON = {
    "sinfo 22.05": {
        "meta": {"plugin": {}},
        "errors": [],
        "nodes": [{"features": "ib,t4", "gres": GRES, "name": "n1", "partitions": ["a", "b"]}],
    },
    "scontrol": {
        "nodes": [
            {"name": "c1", "gres": "", "features": [], "partitions": None},
            {
                "name": "n1",
                "gres": GRES,
                "gres_used": "gpu:k80:0",
                "features": ["ib", "t4"],
                "partitions": ["a", "b"],
            },
        ]
    },
    "sinfo 23.02": {
        "sinfo": [
            {
                "nodes": {"total": 1, "hostnames": ["other"], "nodes": ["n1"]},
                "features": {"total": "ib,t4", "active": "ib"},
                "gres": {"total": GRES, "used": "gpu:0"},
                "partition": {"nodes": {"configured": "n[1-9]"}, "name": name},
            }
            for name in "ab"
        ]
    },
}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("shape", SLURM_JSON)
def test_slurms_json_gives_what_scontrol_does(machine, shape, indent):
    record = f"NodeName=n1 Arch=x86_64 AvailableFeatures=ib,t4 Gres={GRES} Partitions=a,b\n"
    result = read(machine, json.dumps(SLURM_JSON[shape], indent=indent)).expect(0)
    assert capabilities(result) == {7.5, 8.0}
    assert result.stdout == read(machine, record).stdout
    coloured = json.dumps(SLURM_JSON[shape], indent=indent).replace("{", "\033[1;39m{\033[0m")
    assert read(machine, coloured).stdout == result.stdout


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        (json.dumps(SLURM_JSON["scontrol"])[:-9], "not valid JSON"),
        (json.dumps(SLURM_JSON["scontrol"] | {"errors": [{"error": "timed out"}]}), "timed out"),
        ('{"nodes": [{"name": "a", "gres": "gpu:t4:1"}, {"name": "b"}]}', 'no "gres"'),
    ],
)
def test_faulty_json_of_slurm_is_refused(machine, text, phrase):
    read(machine, text).expect(2, phrase)


PRODUCT = {"nvidia.com/gpu.product": "NVIDIA-A100", "nvidia.com/gpu.count": "2"}
GKE = {"cloud.google.com/gke-accelerator": "nvidia-tesla-a100"}


@pytest.mark.parametrize(
    ("labels", "count"),
    [
        (
            {
                "karpenter.k8s.aws/instance-gpu-name": "a100",
                "karpenter.k8s.aws/instance-gpu-count": "2",
            },
            2,
        ),
        (PRODUCT | {"node.kubernetes.io/instance-type": "a2-highgpu-2g"}, 2),
        (PRODUCT | {"nvidia.com/gpu.product": "NVIDIA-A100-SHARED"}, 2),
        (PRODUCT | {"nvidia.com/gpu.sharing-strategy": "time-slicing"}, 2),
        (PRODUCT | {"nvidia.com/mig.config": "all-1g.10gb"}, 2),
        (GKE | {"cloud.google.com/gke-max-shared-clients-per-gpu": "7"}, 2),
        (GKE | {"cloud.google.com/gke-gpu-partition-size": "1g.5gb"}, None),
    ],
)
def test_shares_of_a_card_are_no_second_model(machine, labels, count):
    node = {
        "kind": "Node",
        "metadata": {"name": "n1", "labels": labels},
        "status": {"capacity": {"nvidia.com/gpu": "14"}},
    }
    assert groups(read(machine, json.dumps(node)).expect(0), "cc", "count") == [(8.0, count)]


def joined_nodes(gres):
    row = {
        "nodes": {"total": 2, "nodes": ["n1", "n2"]},
        "features": {"total": "v100"},
        "gres": {"total": gres},
    }
    return json.dumps({"sinfo": [row]})


def test_the_features_of_joined_nodes_are_only_the_firsts(machine):
    read(machine, joined_nodes("gpu:4")).expect(2, "sinfo -a -N --json")
    read(machine, joined_nodes("gpu:tesla:4")).expect(2, "sinfo -a -N --json")
    assert capabilities(read(machine, joined_nodes("gpu:v100:4")).expect(0)) == {7.0}


@pytest.mark.parametrize(
    "choice",
    [
        "- {key: karpenter.k8s.aws/instance-gpu-count, operator: Gt, values: ['0']}",
        "accelerators: 80GB+",
    ],
)
def test_a_choice_by_count_or_memory_is_unresolved(machine, choice):
    read(machine, f"instance_type: g5.xlarge\n---\n{choice}\n").expect(1, "unresolved")
