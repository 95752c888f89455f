"""CSV, sinfo's columns, and what a heading or a cell may hold."""

import pytest
from importing import groups, read

BOTH = [("n2", 7.5), ("n1", 8.0)]
NAMELESS = [(None, 7.5), (None, 8.0)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Our GPUs,,\n,,\n\nhost,gpu,partition\nn1,A100,batch\nn2,T4,gpu\n", BOTH),
        ('host,notes,gpu\nn1,"two\nlines, ""quoted""",A100\nn2,6" deep; H100 soon,T4\n', BOTH),
        ("host,gpu,owner,load\nn1,A100,,1%\nn2,T4,me@example.org,3% \n", BOTH),
        ("System;GPU Type (2026)\nn1;A100\n;\nn2;T4\n", BOTH),
        ("Rechner;Karte\nn1;A100\nn2;T4\n", BOTH),
        ("host,whatever\nn1,A100\nn2,T4\n", BOTH),
        ("host,gpu\nn1,A100\ngpu,host\nT4,n2\n", BOTH),
        ("host,instance type\nn1,p4d.24xlarge\nn2,g4dn.xlarge\nn3,m5.large\n", BOTH),
        ("Host   GPU Model\nn1     NVIDIA A100\nn2     Tesla T4\nThanks for looking at n3\n", BOTH),
        ("host,gpu\nn1,A100\nn2,gpu:t4:1\n", BOTH),
        ("name, driver_version\nA100, 550.90.07\nn2,T4\n", [("n2", 7.5), (None, 8.0)]),
        ("rack,gpu\nr1,A100\nr2,T4\n", NAMELESS),
        ("A100, T4\n", NAMELESS),
        ("8.0\n7.5\n", NAMELESS),
        ("n1: 8.0\nn2: 7.5\n", BOTH),
        ("n0,MI250X\nn1,p4d.24xlarge\nn2,turing\n", BOTH),
        ("host,gpu,count\nn1,A100,4\nn2,T4,1\nn3,V100,0\nTotal,,5\nThanks, all, bye\n", BOTH),
        ("| | Big | Small |\n|-|-|-|\n| CPU | EPYC | Xeon |\n| GPU | 4x A100 | T4 |\n", NAMELESS),
        ("n1|gpu|a100|p\nn3|bandwidth:lustre:4G|ib|p\nn2|gpu:t4:1|ib|p\n", BOTH),
        ("p*|ib,rome|gpu:a100:4|n1\nq|ib|gpu:t4:1|n2\n", BOTH),
        ("| Node | GPU |\n|-|-|\n| Large memory | A100 |\n| 12 | T4 |\n", NAMELESS),
        ("gpu*|n1|gpu:a100:4\nviz|n2|gpu:t4:1\n", BOTH),
        ("gpu:a100:4 idle n1\ngpu:t4:1 mix n2\n", BOTH),
        ("n1,gpu:a100:4(S:0,2),ib\nn2,gpu:t4:1\nn3,(null)\n", BOTH),
        ("n1|gpu:a100:0(IDX:N/A)|gpu:a100:4\nn2|gpu:t4:1(IDX:0)|gpu:t4:1\n", BOTH),
        ("GRES,NODELIST\ngpu:a100:4,n1\ngpu:t4:1,n2\n", BOTH),
        ("a100|gpu:a100:4\nviz|gpu:t4:1\n", NAMELESS),
        ("rome,a100|gpu:4\nrome,t4|gpu:1\n", NAMELESS),
        ("PARTITION NODES GRES\ntrain 12 gpu:a100:4\nviz 2 gpu:t4:1\n", NAMELESS),
        ("ann|gpu:a100:4|ib|p\nbob|gpu:t4:1|ib|p\n", [("bob", 7.5), ("ann", 8.0)]),
    ],
)
def test_hosts_and_models(machine, text, expected):
    assert groups(read(machine, text).expect(0), "hosts", "cc") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("host,gpus\nn1,2x T4 + 4 x A100\n", [("T4", 2), ("A100", 4)]),
        ("host,gpu,gpu 2\nn1,A100 x4,T4 (2)\n", [("T4", 2), ("A100", 4)]),
        ("host,gpu,count\nn1,T4 and A100,6\n", [("T4", None), ("A100", None)]),
        ("host,gpu\nn1,RX 6800 + T4\n", [("T4", None)]),
        ("n1,A100,T4\n", [("T4", None), ("A100", None)]),
        ("n1|gpu:t4_a100:2|ib|p\n", [("t4", None), ("a100", None)]),
    ],
)
def test_two_cards_in_a_row_give_both(machine, text, expected):
    assert groups(read(machine, text).expect(0), "gpu", "count") == expected


def test_rows_without_hosts_keep_their_own_drivers(machine):
    expected = [(7.5, "470.82.01"), (8.0, "550.90.07")]
    for heading in ("gpu,NVIDIA Driver\n", "name, driver_version\n", ""):
        result = read(machine, f"{heading}A100,550.90.07\nT4,470.82.01\n").expect(0)
        assert groups(result, "cc", "driver") == expected


def test_ignored_columns_are_named(machine):
    result = read(machine, "host,Rack,gpu,Owner\nn1,r7,T4,ann\n")
    result.expect(0, "<stdin>:1: ignored 2 columns: 'Rack' and 'Owner'")
    read(machine, "12 gpu:t4:1 idle\n").expect(0, "ignored 2 columns: number 1 and number 3")


@pytest.mark.parametrize(
    "text", ["host,gpu,cc\nn1,A100 + T4,9.0", "host,gpu,gpu2,cc\nn1,A100,T4,9.0"]
)
def test_a_capability_that_neither_card_has_is_kept(machine, text):
    assert groups(read(machine, text).expect(0), "cc") == [(7.5,), (8.0,), (9.0,)]


@pytest.mark.parametrize(
    "text",
    [
        "host,gpu,spare\nn1,T4,\nn2,T4,H100\n",
        "| Host | GPU | Driver |\n|-|-|-|\n| n1 | T4 | | H100 |\n",
        "host,gpu\nn1,T4\nn2 has an H100\n",
        "PARTITION GRES SPARE\np gpu:t4:1 -\nq (null) H100\n",
        "GPU 0: T4\n\nGPU 0: T4 (UUID: GPU-0) and also an H100\n",
    ],
)
def test_a_gpu_outside_its_column_is_reported(machine, text):
    read(machine, text).expect(1, "<stdin>:3: this line speaks of a GPU")


def test_a_host_list_that_a_width_has_cut_invents_no_host(machine):
    result = read(machine, "NODELIST   GRES\nlongname[0 gpu:t4:1\nn1         gpu:a100:4\n")
    assert groups(result.expect(0, "was cut"), "hosts", "cc") == [(None, 7.5), ("n1", 8.0)]


def test_a_feature_that_a_width_may_have_cut_is_not_trusted(machine):
    result = read(
        machine, "NODELIST FEATURES GRES\nn1       rome,a10 gpu:4\nn2       t4       gpu:1\n"
    )
    assert groups(result.expect(1), "hosts", "cc") == [("n2", 7.5), ("n1", None)]


@pytest.mark.parametrize("features", ["ib", '"ib,rome"'])
def test_sinfo_saved_as_csv_counts_a_host_once(machine, features):
    text = f"n1,gpu:a100:4,{features},long\nn1,gpu:a100:4,{features},short\n"
    assert groups(read(machine, text).expect(0), "hosts", "count") == [("n1", 4)]


def test_a_row_of_kubectl_without_a_gpu_does_not_end_the_table(machine):
    text = "NAME     STATUS   GPU.PRODUCT\nmaster   Ready\nn2       Ready    Tesla-T4\n"
    assert groups(read(machine, text).expect(0), "hosts", "cc") == [("n2", 7.5)]


def test_a_sum_in_a_cell_loses_no_card(machine):
    read(machine, "host,gpu\nn1,H100 + DGX-1\n").expect(1, "'DGX-1' is not a known GPU")


def test_a_range_in_a_cell_stays_a_range(machine):
    result = read(machine, "host,gpu\nn1,Volta-Turing\n").expect(0)
    plan = machine.run("-i", "-", "--cuda", "12.4", "-f", "cudaarchs", stdin=result.stdout)
    assert plan.expect(0).out == "70-real;75"


@pytest.mark.parametrize(
    ("heading", "row"),
    [
        ("gres", 'n2,T4,"gpu:t4:2,gpu:v100:1"'),
        ("instance type", "n2,T4,p3.2xlarge"),
        ("count", "n2,T4,4 (and one V100)"),
        ("features", "n2,none,v100"),
        ("partition", "n2,none,v100"),
        ("labels", "n2,V100,example.org/team=a"),
        ("count", "V100 nodes,none,"),
        ("count", "n2,CPU + 3090,"),
    ],
)
def test_a_cell_that_gave_no_card_counts_under_any_heading(machine, heading, row):
    result = read(machine, f"host,gpu,{heading}\nn1,T4,\n{row}\n")
    assert "more like it" not in result.expect(1, "<stdin>:3: this line speaks of a GPU").stderr


def test_a_sheets_own_labels_are_not_those_of_kubernetes(machine):
    result = read(machine, "host,gpu,labels\nn1,A100,env=prod\nn2,T4,env=test\n")
    assert groups(result.expect(0), "hosts", "cc") == BOTH


def test_a_row_in_the_partition_gpu_is_no_heading(machine):
    read(machine, "n1    1930    mixed    gpu\nn1    1930    mixed    all\n").expect(2)


def test_what_a_width_left_of_a_further_gres_is_refused(machine):
    read(machine, "n1|gpu:a100:4(S:0-1),gp|ib|p\n").expect(2, "cut by a column width")
