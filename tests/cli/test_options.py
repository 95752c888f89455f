"""How the command line is read."""

import pytest

PLAN = ["--cuda", "13.0", "-q", "-f", "cudaarchs"]


@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        (["--min"], "unknown option '--min'"),
        (["--invent"], "unknown option '--invent'"),
        (["--stritc"], "did you mean '--strict'?"),
        (["-x"], "unknown option '-x'"),
        (["-local"], "unknown option '-local'"),
        (["--local=yes"], "--local takes no value"),
        (["--gpu"], "--gpu needs a value"),
        (["-g"], "--gpu needs a value"),
        (["--features"], "`gpuarch flags` does not take --features"),
        (["flags", "extra"], "unexpected argument 'extra'"),
    ],
)
def test_a_mistake_is_named(machine, words, phrase):
    machine.run("-g", "A100", *PLAN, *words).expect(2, phrase)


def test_options_may_follow_operands_whatever_the_environment_says(machine):
    assert machine.run("flags", "-g", "A100", *PLAN, POSIXLY_CORRECT=1).expect(0).out == "80"


def test_a_value_may_start_with_a_dash(machine):
    machine.run("check", "--archs", "-arch=sm_80", "-g", "A100", "--cuda", "13.0").expect(0)
