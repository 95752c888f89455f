"""Names that a user types: sums of cards, and the families of a cloud."""

import json

import pytest


def plan(machine, name):
    return machine.run("--gpu", name, "--cuda", "12.4", "--ptx", "none", "-f", "cudaarchs")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("g5", "86"),
        ("p5", "90"),
        ("p4d", "80"),
        ("P4", "61"),
        ("a3", "90"),
        ("NCv3", "70"),
        ("H100 + 75", "75 90"),
        ("g4dn + g6", "75 89"),
        ("H100/A100", "80 90"),
        ("A100/80", "80"),
        ("A100 / PCIe / 40GB", "80"),
        ("A100 1g.10gb+me", "80"),
        ("Quadro RTX 6000/8000", "75"),
        ("n1-standard-8+nvidia-tesla-t4", "75"),
    ],
)
def test_each_part_is_a_card_or_describes_one(machine, name, expected):
    assert plan(machine, name).expect(0).out.replace("-real", "").split(";") == expected.split()


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("H100 + Quadro", "Quadro"),
        ("H100 + DGX-1", "DGX-1"),
        ("DGX-1 + H100", "DGX-1"),
        ("H100/A1OO", "A1OO"),
        ("H100 and something", "something"),
        ("H100 & 2 others", "2 others"),
        ("g2", "g2"),
    ],
)
def test_a_part_that_does_not_resolve_is_refused(machine, name, part):
    plan(machine, name).expect(2, f"'{part}' is")


def test_a_loose_name_beside_its_capability_still_opens(machine):
    machine.write("gpuarch.yaml", "groups: [{gpu: A100 + NVLink, cc: 8.0}]")
    assert machine.run("--cuda", "12.4", "-f", "cudaarchs").expect(0).out == "80"


def plan_file(machine, name, more=""):
    machine.write("gpuarch.yaml", f'groups:\n- {{gpu: "{name}", {more}}}\n')
    return machine.run("--cuda", "12.4", "--ptx", "none", "-f", "cudaarchs")


@pytest.mark.parametrize(
    "name",
    [
        "A100, rack 3",
        "rack 3, A100",
        "A100, rack A3",
        "A100, rack 610",
        "A100 / Dell R750",
        "A100 + NVLink + 2x EPYC 9654",
        "A100, DGX",
        "Tesla A100; Ampere nodes",
        "A100 (old, to be retired)",
        "A100 from Dell",
        "A100, older nodes",
        "A100 -> retire",
        "`A100 <https://www.nvidia.com/data-center/a100/>`__ 80GB",
        "<td>A100</td>",
    ],
)
@pytest.mark.parametrize("more", ["", "cc: 8.0"])
def test_a_name_in_a_file_may_hold_a_remark(machine, name, more):
    assert plan_file(machine, name, more).expect(0).out == "80-real"


def test_a_remark_is_noted_and_stays_in_the_name(machine):
    plan_file(machine, "A100, rack 3").expect(0, "took 'rack 3' in 'A100, rack 3' for a remark")
    assert machine.run("--select", "A100, rack 3", "--cuda", "12.4", "-f", "torch").out == "8.0+PTX"
    machine.write("gpuarch.yaml", "groups: [{gpu: big}]\naliases: {big: 'A100, rack 3'}")
    assert machine.run("--cuda", "12.4", "-f", "torch").expect(0).out == "8.0+PTX"


def test_an_alias_is_no_remark(machine):
    machine.write("gpuarch.yaml", "groups: [{gpu: A100 + small}]\naliases: {small: T4}")
    assert machine.run("--cuda", "12.4", "-f", "torch").expect(0).out == "7.5;8.0+PTX"


@pytest.mark.parametrize(
    "name",
    ["H100 + Quadro", "H100, Quadro", "H100, DGX-1", "H100 + DGX", "H100/A1OO", "H100/Z100"],
)
def test_a_part_that_may_be_a_card_is_no_remark(machine, name):
    plan_file(machine, name).expect(2)
    machine.run("import", stdin=f'host,gpu\nn1,"{name}"\n').expect(1, "unresolved")


@pytest.mark.parametrize(
    "name", ["V100 or older", "V100 (or newer)", "newer than V100", "up to A100", "V100 to H1OO"]
)
def test_a_comparison_is_no_remark(machine, name):
    plan_file(machine, name).expect(2, "not a range")


@pytest.mark.parametrize("name", ["g5", "T4 + g2"])
def test_a_stated_capability_outranks_a_clouds_family(machine, name):
    assert plan_file(machine, name, "cc: 7.5").expect(0).out == "75-real"


def test_names_of_one_capability_are_one_group(machine):
    result = machine.run("--gpu", "T10-2/T10-4/T10-8", "--cuda", "12.4", "-f", "json").expect(0)
    assert [group["name"] for group in json.loads(result.stdout)["groups"]] == ["T10-2/T10-4/T10-8"]


@pytest.mark.parametrize("name", ["9.0a", "90a", "sm_90a"])
def test_a_target_is_no_gpu(machine, name):
    plan(machine, name).expect(2, "give the capability 9.0", "--variant")
