"""slurm.conf, as Slurm's own parser reads it."""

import pytest
from importing import groups, read


def found(result):
    return groups(result, "hosts", "cc", "tags")


@pytest.mark.parametrize(
    "text",
    [
        "NodeName = n1 Gres = gpu:t4:1",
        "NodeName=n1 Gres=gpu:a100:4 gres=gpu:t4:1",
        "NodeName=n1 Features= Gres=gpu:t4:1",
        'NodeName=n1 Reason="was Gres=gpu:k80:1 \\# 7" Gres=gpu:t4:1 # Gres=gpu:k80:1',
        "NodeName=n1 \\ # the T4\n  Gres=gpu:t4:1",
        "NodeName=DEFAULT Gres=gpu:1\nNodeName=DEFAULT Feature=t4\n...\nNodeName=n1",
        "ClusterName=a\nNodeName=DEFAULT Gres=gpu:t4:1\nNodeName=n1\nClusterName=b\nNodeName=n2",
        "AccountingStorageTRES=gres/gpu:a100\nNodeName=n1 Gres=gpu:1\nNodeName=n1 Name=gpu Type=t4",
    ],
)
def test_syntax(machine, text):
    assert found(read(machine, text).expect(0)) == [("n1", 7.5, None)]


def test_node_sets_and_partitions_in_any_order(machine):
    text = """PartitionName=DEFAULT Nodes=fast
PartitionName=first
PartitionName=second Nodes=n2,picked
NodeSet=fast Feature=nvlink
NodeSet=picked Nodes=n3
NodeName=n1 Gres=gpu:a100:4 Features=ib,nvlink
NodeName=n[2-3] Gres=gpu:t4:1 Features=nvlink2
"""
    expected = [("n[2-3]", 7.5, ["second"]), ("n1", 8.0, ["first"])]
    assert found(read(machine, text).expect(0)) == expected


@pytest.mark.parametrize(
    ("written", "path"),
    [
        ("nodes.conf", "etc/nodes.conf"),
        ("%c/nodes.conf", "etc/forest/nodes.conf"),
        ("parts/*.conf", "etc/parts/a.conf"),
        ("/no/such/folder/nodes.conf", "etc/nodes.conf"),
    ],
)
def test_an_include_is_read_in_place(machine, written, path):
    machine.write(path, "NodeName=n1\nNodeName=DEFAULT Gres=gpu:t4:1\n")
    start = "ClusterName=Forest\nNodeName=DEFAULT Gres=gpu:a100:4"
    machine.write("etc/slurm.conf", f"{start}\nInclude\t{written}\nNodeName=n2\n")
    result = machine.run("import", "etc/slurm.conf").expect(0)
    assert found(result) == [("n2", 7.5, None), ("n1", 8.0, None)]
    machine.run("import", "etc/slurm.conf", "-o", path, "--replace").expect(2, "would overwrite")


def test_an_included_file_may_be_another_input(machine):
    machine.write("a/slurm.conf", "Include /no/such/folder/nodes.conf\nPartitionName=p Nodes=ALL\n")
    machine.write("b/nodes.conf", "NodeName=n1 Gres=gpu:t4:1\n")
    for inputs in (["a/slurm.conf", "b/nodes.conf"], ["b/nodes.conf", "a/slurm.conf"]):
        assert groups(machine.run("import", *inputs).expect(0), "count", "tags") == [(1, ["p"])]


@pytest.mark.parametrize(
    ("included", "phrase"),
    [
        ("Include gone.conf\n", "more.conf:1: cannot find the included file gone.conf"),
        ("Include slurm.conf\nInclude slurm.conf\n", "check that no file includes itself"),
        ("# nodes\nn2 has an H100\n", "more.conf:2: this line of an included file"),
        ("NodeName=n2 Gres gpu:a100:4\n", "more.conf:1: 'Gres gpu:a100:4' is no Key=value"),
    ],
)
def test_a_faulty_include_is_refused(machine, included, phrase):
    machine.write("slurm.conf", "NodeName=n1 Gres=gpu:t4:1\nInclude more.conf\n")
    machine.write("more.conf", included)
    assert machine.run("import", "slurm.conf").expect(2, phrase).stdout == ""
