"""`import -o` onto a file that is there already."""

import pytest
import yaml
from importing import read

NODES = "n1|gpu:t4:1|ib|p\nn2|gpu:rtx6000:1|ib|p\n"
TYPED = """\
# Asked the admins.
aliases:
  rtx6000: RTX 6000 Ada  # since May
  unused: H100

x-ptx: &ptx none
policy:
  # Small wheels.
  ptx: none
accept:
- package: numba-cuda
  reason: a test fixture
"""


def into(machine, text, *options):
    return read(machine, text, "-o", "gpuarch.yaml", *options)


def plan(machine):
    return machine.run("--cuda", "12.4", "-f", "cudaarchs").expect(0).out


@pytest.fixture
def edited(machine):
    return machine.write("gpuarch.yaml", read(machine, NODES).expect(1).stdout + TYPED)


@pytest.mark.parametrize("options", [[], ["-i", "gpuarch.yaml"], ["--replace"]])
def test_what_was_typed_is_kept_as_it_was_typed(machine, edited, options):
    into(machine, NODES + "n3|gpu:a100:4|ib|p\n", *options).expect(0)
    first = edited.read_text()
    assert first.endswith(TYPED)
    assert plan(machine) == "75-real;80-real;89-real"
    into(machine, NODES + "n3|gpu:a100:4|ib|p\n", *options).expect(0)
    assert edited.read_text() == first


def test_the_aliases_of_another_file_join_and_win(machine, edited):
    machine.write("site.yaml", "aliases: {rtx6000: L40, big: A100, idle: P100}")
    into(machine, NODES + "n3|gpu:big:4|ib|p\n", "-i", "site.yaml").expect(0)
    kept = yaml.safe_load(edited.read_text())
    assert kept["aliases"] == {"rtx6000": "L40", "big": "A100", "unused": "H100"}
    assert kept["policy"] == {"ptx": "none"}


def test_no_capability_leaves_the_fleet_unasked(machine, edited):
    before = edited.read_text()
    into(machine, "n1|gpu:t4:1|ib|p\n").expect(2, "would lose", "8.9", "--replace")
    assert edited.read_text() == before
    into(machine, "n1|gpu:t4:1|ib|p\n", "--replace").expect(0)
    assert plan(machine) == "75-real"


def test_a_range_that_was_added_does_not_leave_either(machine):
    machine.write("gpuarch.yaml", read(machine, "n1,T4\n").stdout + "  - gpu: 8.0+\n")
    into(machine, "n1,T4\nn2,A100\n").expect(2, "would lose 8.0+")


@pytest.mark.parametrize(
    "text",
    [
        "groups: [{gpu: T4}]\npolicy: {ptx: none}\n",
        '{"groups": [{"gpu": "T4"}], "policy": {"ptx": "none"}}',
        "groups: [{gpu: T4, name: &a none}]\npolicy:\n  ptx: *a\n",
        "groups: [{gpu: T4}]\n---\npolicy: {ptx: none}\n---\npolicy: {strict: false}\n",
        "groups: [{gpu: T4, typo: 1}]\npolicy: {ptx: none}\n",
    ],
)
def test_a_typed_inventory_is_replaced_only_on_request(machine, text):
    path = machine.write("gpuarch.yaml", text)
    into(machine, "n1,T4\nn2,L4\n").expect(2, "import did not write", "--replace")
    assert path.read_text() == text
    into(machine, "n1,T4\nn2,L4\n", "--replace").expect(0)
    assert plan(machine) == "75-real;89-real"


@pytest.mark.parametrize("text", ["Dear diary,\n", "a: [", "\0\0\0binary"])
def test_any_other_file_is_replaced_only_on_request(machine, text):
    path = machine.write("gpuarch.yaml", text)
    into(machine, "n1,T4\n").expect(2, "import did not write")
    into(machine, "n1,T4\n", "--replace").expect(0)
    assert path.read_text() == read(machine, "n1,T4\n").stdout


def test_a_slip_in_an_edit_loses_nothing(machine, edited):
    text = edited.read_text().replace("policy:", "polcy:")
    edited.write_text(text)
    into(machine, NODES).expect(2, "unknown key 'polcy'", "has errors")
    assert edited.read_text() == text


def test_a_failed_import_leaves_the_file(machine, edited):
    before = edited.read_text()
    into(machine, "", "--replace").expect(2)
    assert edited.read_text() == before


def test_an_empty_file_and_a_stream_are_written(machine):
    machine.write("gpuarch.yaml", "")
    into(machine, "n1,T4\n").expect(0)
    log = machine.write("log", "earlier\n")
    machine.shell("echo n1,T4 | gpuarch import -o /dev/stdout >> log").expect(0)
    assert log.read_text().startswith("earlier\n# Written")


def test_a_whole_import_clears_what_was_missing(machine):
    into(machine, "n1,T4\nand a V100\n").expect(1)
    into(machine, "n1,T4\nn2,V100\n").expect(0)
    assert plan(machine) == "70-real;75"


def test_an_unresolved_host_does_not_leave_unasked(machine):
    into(machine, NODES).expect(1)
    into(machine, "n1|gpu:t4:1|ib|p\n").expect(2, "would lose the unresolved GPU of n2")
    into(machine, "n1|gpu:t4:1|ib|p\nn2|(null)|ib|p\n").expect(0)


def test_a_driver_that_was_added_stays_with_its_hosts(machine):
    nodes = "n[1-3]|gpu:t4:1|ib|p\n"
    file = machine.write("gpuarch.yaml", read(machine, nodes).stdout + "    driver: 470.82.01\n")
    again = "n[1-2],n4|gpu:t4:1|ib|p\nn3|gpu:h100:1|ib|p\nn2: Tesla T4, 550.90.07\n"
    into(machine, again).expect(0, "kept the drivers")
    drivers = {
        group["hosts"]: group.get("driver") for group in yaml.safe_load(file.read_text())["groups"]
    }
    assert drivers == {"n1": "470.82.01", "n2": "550.90.07", "n3": None, "n4": None}
    into(machine, nodes, "--replace").expect(0)
    assert "driver" not in file.read_text()


@pytest.mark.parametrize("hosts", ["", ", hosts: laptop"])
def test_the_oldest_driver_does_not_leave_with_a_group_that_was_added(machine, hosts):
    nodes = "n1,T4,550.90.07\n"
    imported = read(machine, nodes).stdout
    file = machine.write("gpuarch.yaml", imported + f"  - {{gpu: T4, driver: 470{hosts}}}\n")
    into(machine, nodes).expect(2, "would lose T4 (7.5) with driver 470", "--replace")
    file.write_text(imported + f"  - {{gpu: T4, driver: 580{hosts}}}\n")
    into(machine, nodes).expect(0)
    into(machine, "n1,T4,580.65.06\n").expect(0)
