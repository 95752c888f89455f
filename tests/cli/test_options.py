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


def drivers(machine, *words):
    groups = machine.run("explain", "--cuda", "12.4", "-f", "json", *words).json["groups"]
    return [(group["name"], group["driver"]) for group in groups]


def test_each_driver_belongs_to_the_gpu_before_it(machine):
    words = ["--gpu", "A100,T4", "--driver", "470.82", "--gpu", "L4", "-g", "H100", "--driver=580"]
    assert drivers(machine, *words) == [
        ("A100", "470.82"),
        ("T4", "470.82"),
        ("L4", None),
        ("H100", "580"),
    ]
    machine.run("--cuda", "12.4", *words).expect(1, "A100", "470.82")


@pytest.mark.parametrize("position", [0, 1, 2])
def test_a_single_driver_covers_every_gpu(machine, position):
    words = ["-gA100", "-gH100"]
    words.insert(position, "--driver=580")
    assert drivers(machine, *words) == [("A100", "580"), ("H100", "580")]


@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        ("--driver 470 -g A100 --driver 580 -g H100", "--driver 470 comes before any --gpu"),
        ("-g A100 --driver 580 -g H100 --driver new", "'new' is not a driver version"),
        ("-g A100 --gpu=", "--gpu names no GPU"),
        ("--select H100", "--select chooses among an inventory's groups"),
        ("-g A100 --kernel a.cu --kernel b.cu", "--kernel was given twice"),
    ],
)
def test_what_could_not_be_used_is_refused(machine, words, phrase):
    machine.run("--cuda", "13.0", *words.split()).expect(2, phrase)


def test_a_replaced_value_is_pointed_out(machine):
    result = machine.run("-g", "A100", "--cuda", "12.4", "--cuda", "13.0", "-f", "json")
    assert result.json["toolkit"]["version"] == "13.0"
    result.expect(0, "--cuda was given more than once")


def test_select_leaves_what_gpu_names(machine):
    machine.write("fleet.yaml", "groups: [{gpu: T4}, {gpu: A100, tags: train}]")
    result = machine.run("-i", "fleet.yaml", "--select", "train", "-g", "B200", *PLAN)
    assert result.expect(0).out == "80-real;100"
    result = machine.run("-g", "A100,H100", "--select", "H100", "--cuda", "13.0", "-f", "torch")
    assert result.expect(0, "--select has no effect").out == "8.0;9.0+PTX"


@pytest.mark.parametrize(
    ("name", "planned"),
    [
        ("A100;9.0", "80-real;90"),
        ("A100 + 7.5", "75-real;80"),
        ("A100 sm_75", "75-real;80"),
        ("A100 sm_80", "80"),
        ("NVIDIAH200141GB", "90"),
        ("rtx309024gb", "86"),
    ],
)
def test_each_card_of_a_name_is_planned(machine, name, planned):
    assert machine.run("-g", name, *PLAN).expect(0).out == planned


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("A100 + L41", "'L41' is not a known GPU"),
        ("H100+V10O", "'V10O' is not a known GPU"),
        ("H100 + DGX-1", "'DGX-1' is not a known GPU"),
        ("Ampere + T4", "it may be A30 (8.0) or A2 (8.6)"),
    ],
)
def test_a_name_that_leaves_a_card_open_is_refused(machine, name, phrase):
    machine.run("-g", name, *PLAN).expect(2, phrase)


def test_select_names_the_groups_that_it_nearly_matched(machine):
    machine.write(
        "gpuarch.yaml",
        "groups: [{name: a100, cc: 8.0}, {name: a100-2, cc: 8.0}, {name: a100-pcie, cc: 8.0},"
        " {gpu: T4, tags: A100}]",
    )
    result = machine.run("--select", "a100", "--cuda", "13.0")
    result.expect(0, "--select leaves out a100-2 (8.0) and T4 (7.5), whose")


def test_what_another_option_overrules_is_pointed_out(machine):
    machine.write("gpuarch.yaml", "groups: [{gpu: A100}]\npolicy: {require: [bf16, fp16]}")
    machine.run("--require", "fp16", "--cuda", "13.0").expect(0, "list, and leaves out bf16")
    result = machine.run("--torch", "2.9", "--python", "python", "--cuda", "13.0", "-f", "torch")
    result.expect(0, "--python is not asked")


@pytest.mark.parametrize(
    "words", ["-g A100 --driver 535 --driver 580", "--driver 535 -g A100 --driver 580"]
)
def test_a_later_driver_for_the_same_gpu_wins(machine, words):
    assert drivers(machine, *words.split()) == [("A100", "580")]


@pytest.mark.parametrize(
    ("words", "planned"), [("A100", "80"), ("flags RTX 4090", "89"), ("T4 H100", "75-real;90")]
)
def test_a_gpu_in_place_of_a_command_gets_a_line_to_paste(machine, words, planned):
    result = machine.run(*words.split(), *PLAN).expect(2)
    assert machine.shell(result.stderr.split("fix: ")[1]).expect(0).out == planned


@pytest.mark.parametrize(("words", "planned"), [("a,b", "80"), ("c,a,b", "80-real;90")])
def test_a_group_with_a_comma_in_its_name_can_be_selected(machine, words, planned):
    groups = "[{name: 'a,b', gpu: A100}, {name: c, gpu: H100}, {gpu: T4}]"
    machine.write("gpuarch.yaml", f"groups: {groups}")
    assert machine.run("--select", words, *PLAN).expect(0).out == planned
    machine.run("--select", "a", *PLAN).expect(2, "no group has the name or tag 'a'")


def test_advice_to_select_is_only_for_an_inventorys_groups(machine):
    machine.write("fleet.yaml", "groups: [{gpu: T4}]")
    required = ["--require", "wgmma", *PLAN]
    machine.run("-i", "fleet.yaml", *required).expect(1, "leave it out with --select")
    machine.run("-g", "T4", *required).expect(1, "take it off the list of GPUs")
