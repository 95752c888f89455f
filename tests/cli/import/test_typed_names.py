"""Names that a user types: sums of cards, and the families of a cloud."""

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
