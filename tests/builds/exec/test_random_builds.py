"""Holds generated builds to the rules of docs/architecture.md, with cuobjdump as the witness.

GPUARCH_TEST_SEEDS gives the number of seeds; 21 reach every kind of build in every state.
"""

import os

import pytest
from machine import Machine
from random_builds import Build, Recipe, paste_fix

FLEET = ["-g", "A100,H100", "--driver", "580"]
SEEDS = int(os.environ.get("GPUARCH_TEST_SEEDS", "7"))
PLANNED = {"sm_80.cubin", "sm_90.cubin", "sm_90.ptx"}


@pytest.fixture(scope="module")
def shared_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("shared")


def serves_the_a100(targets):
    return "sm_80.cubin" in targets


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_five_rules(machine, shared_folder, tmp_path_factory, seed):
    recipe = Recipe.of_seed(seed)
    exported = {"NVCC_GENCODE": machine.run(*FLEET, "--cuda", "13.0").expect(0).out}
    build = Build(machine, recipe, shared_folder, exported)

    def run(*options):
        return machine.run("exec", *FLEET, *options, "--", *build.command)

    first = run()
    held = build.targets()
    is_served = all(map(serves_the_a100, held))

    # No harm: the same build with the variable exported by hand does the same.
    other = Machine(tmp_path_factory.mktemp("twin"), machine.stand_ins)
    twin = Build(other, recipe, shared_folder, exported)
    twin.run_by_hand()
    assert (build.compiled(), build.files(), held) == (
        twin.compiled(),
        twin.files(),
        twin.targets(),
    )

    # One verdict. Nobody can be asked what a script keeps up to date, so there old files only warn
    # beside new ones, and decide alone, whoever they belong to.
    assert machine.run("check", *FLEET, *build.outputs).status == (0 if is_served else 1)
    can_be_asked = recipe.kind != "script"
    if can_be_asked or recipe.state == "fresh":
        first.expect(0 if is_served else 1)
    elif not is_served:
        first.expect(1 if recipe.state == "up to date" else 0, "a.o")

    # Doubt never counts in favour, and a retry does not turn green.
    again = run("--strict")
    if can_be_asked:
        has_bad_stranger = "wrong" in recipe.strangers and recipe.kind not in (
            "ninja",
            "cmake",
            "pip",
        )
        again.expect(0 if held == [PLANNED, PLANNED] and not has_bad_stranger else 1)
    else:
        again.expect(1)
    if not is_served:
        last = run().expect(1)

        # Advice is a command.
        if can_be_asked and "older file" not in last.said:
            paste_fix(machine, last).expect(0)
            assert build.targets() == [PLANNED, PLANNED]
