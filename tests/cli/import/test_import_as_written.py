"""Bug reports and tables as people write them, shorthand and footnotes included."""

import pytest
from importing import groups, read


def markdown(*rows):
    return "| Node | GPU |\n|---|---|\n" + "".join(f"| {host} | {gpu} |\n" for host, gpu in rows)


@pytest.mark.parametrize(
    "text",
    [
        "GPU: GTX 1080\nDriver: 470.82.01\nGPU: RTX 4090\nDriver: 550.90.07\n",
        "Driver: 470.82.01\nGPU: GTX 1080\n\nDriver: 550.90.07\nGPU: RTX 4090\n",
        "GPU: GTX 1080 (driver 470.82.01)\nGPU: RTX 4090, Driver Version: 550.90.07\n",
        "Driver version: 470.82.01\nGPU: GTX 1080\nDriver version: 550.90.07\nGPU: RTX 4090\n",
    ],
)
def test_each_form_keeps_its_own_driver(machine, text):
    result = read(machine, text).expect(0)
    assert groups(result, "cc", "driver") == [(6.1, "470.82.01"), (8.9, "550.90.07")]


@pytest.mark.parametrize(
    "text",
    [
        "GPU 0,1,2: Tesla T4\nGPU 3: NVIDIA A10\n  - NVCC architecture flags: sm_50\n",
        "GPU 0,1,2   Tesla T4 (arch=7.5)\nGPU 3   NVIDIA A10\ntorchvision arch flags   sm_50\n",
    ],
)
def test_devices_may_share_a_line(machine, text):
    result = read(machine, text).expect(0)
    assert groups(result, "gpu", "count") == [("Tesla T4", 3), ("NVIDIA A10", 1)]


@pytest.mark.parametrize(
    ("cell", "capabilities"),
    [
        ("RTX 4090 and a 1080", [6.1, 8.9]),
        ("RTX 4090 (also tried a 1660 Super)", [7.5, 8.9]),
        ("RTX 4090, before that 1080 Ti", [6.1, 8.9]),
        ("A100 + 1080 for the display", [6.1, 8.0]),
        ("RTX 3090, 2080 for display", [7.5, 8.6]),
        ("V100, 5120 cores", [7.0]),
        ("RTX 4090 (previously 1080)", [6.1, 8.9]),
        ("A100 and two 1080s", [6.1, 8.0]),
        ("V100 with Xeon 1650", [7.0]),
        ("[A100][alps-node]", [8.0]),
        ("RTX 3090 (Intel Arc as display)", [8.6]),
        ("GTX 1080 with Radeon iGPU", [6.1]),
        ("Radeon iGPU RTX 3090", [8.6]),
        ("V100 (Vega cluster)", [7.0]),
        ("Intel Arc Pro A40 + T4", [7.5]),
        ("T4 (<16GB), K80 (>12GB)", [3.7, 7.5]),
        ("[P100][1]", [6.0]),
        ("A30/40", [8.0, 8.6]),
        ("K20/40/80", [3.5, 3.7]),
        ("A100/40", [8.0]),
        ("A10/24", [8.6]),
        ("A10<sup>0</sup>", [8.6]),
        ("~~K80~~ A100", [8.0]),
    ],
)
def test_a_cell_gives_its_cards_and_no_others(machine, cell, capabilities):
    result = read(machine, markdown(("n1", cell))).expect(0)
    assert groups(result, "cc") == [(cc,) for cc in capabilities]


@pytest.mark.parametrize(("name", "status"), [("Apple M4", 0), ("M4 Max", 0), ("M4", 1)])
def test_a_mac_has_no_tesla(machine, name, status):
    result = read(machine, f"GPU: {name}\nGPU: T4\n").expect(status)
    assert groups(result, "cc") == [(7.5,)]


def test_a_form_may_give_only_the_number(machine):
    assert groups(read(machine, "GPU: 4090\nModel: 85\n").expect(0), "cc") == [(8.9,)]


def test_a_driver_between_two_machines_is_not_guessed(machine):
    result = read(machine, "GPU 0: Tesla T4\nDriver Version: 550.90.07\nGPU: A10\n").expect(0)
    assert groups(result, "driver") == [(None,), (None,)]


def test_the_count_of_cpus_is_not_that_of_the_cards(machine):
    result = read(machine, markdown(("n1", "2x Xeon Gold 6132<br>4x V100"))).expect(0)
    assert groups(result, "gpu", "count") == [("V100", 4)]


def test_a_question_mark_is_a_gpu_of_unknown_model(machine):
    read(machine, markdown(("n1", "T4"), ("n2", "?"))).expect(1, "unresolved: n2")


@pytest.mark.parametrize(
    ("cell", "hosts"),
    [
        ("gpu07-gpu09", "gpu[07-09]"),
        ("gpu07 - gpu09, viz1", "gpu[07-09],viz1"),
        ("r1-n7 to r1-n9", "r1-n[7-9]"),
        ("gpu{07..09}", "gpu[07-09]"),
        ("`gpu[07-09]` (3)", "gpu[07-09]"),
        ("gpu07-09", "gpu07-09"),
        ("rack1-node2", "rack1-node2"),
    ],
)
def test_ranges_of_hosts(machine, cell, hosts):
    assert groups(read(machine, markdown((cell, "T4"))).expect(0), "hosts") == [(hosts,)]


def test_hosts_that_cannot_be_read_are_named(machine):
    result = read(machine, markdown(("gpu19/20", "T4"))).expect(0, "'gpu19/20' is no host list")
    assert groups(result, "hosts", "cc") == [(None, 7.5)]


def test_a_cell_may_span_rows(machine):
    table = """\
+------+------+---------+
| Node | GPU  | Price   |
+======+======+=========+
| n1   | T4   | 141.667 |
+------+      +---------+
| n2   |      | 141.667 |
+------+------+---------+
| n3   | A100 | 569.444 |
+      +------+---------+
|      | L4   | 437.500 |
+------+------+---------+
"""
    assert groups(read(machine, table).expect(0), "hosts", "cc", "driver") == [
        ("n[1-2]", 7.5, None),
        ("n3", 8.0, None),
        ("n3", 8.9, None),
    ]


def test_a_host_in_two_partitions_has_its_cards_once(machine):
    result = read(machine, "host,gpu,count,partition\nn1,T4,4,long\nn1,T4,4,short\n").expect(0)
    assert groups(result, "count", "tags") == [(4, ["long", "short"])]


def test_jobs_are_no_nodes(machine):
    jobs = "JOBID USER NODELIST TRES_PER_NODE\n12 user1 g1 gpu:a100:1\n13 user2 g1 gpu:a100:2\n"
    read(machine, jobs).expect(2, "this lists jobs, not nodes")


def test_a_default_command_is_a_setting_like_any_other(machine):
    conf = 'NodeName=n1 Gres=gpu:t4:1\nSallocDefaultCommand="srun --gres=gpu:1 $SHELL"\n'
    assert groups(read(machine, conf).expect(0), "hosts") == [("n1",)]


def test_what_import_leaves_of_an_inventory_is_said(machine):
    machine.write("site.yaml", "groups: [{gpu: A100}]\n")
    result = read(machine, "n1,T4\n", "-i", "site.yaml").expect(0, "only the aliases of -i")
    assert groups(result, "cc") == [(7.5,)]


@pytest.mark.parametrize(
    "link", ["`A100 <https://example.org/a100/>`__", "[A100](https://example.org/a100/)"]
)
def test_the_address_of_a_link_is_no_part_of_a_name(machine, link):
    result = read(machine, f"* GPUs: 4x {link}\n").expect(0)
    assert groups(result, "gpu", "count") == [("A100", 4)]
