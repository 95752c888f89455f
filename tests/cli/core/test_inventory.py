import json

import pytest
from machine import FIXTURES

FULL = (FIXTURES / "inventory-v1.yaml").read_text()
PLAN = ["--cuda", "12.9", "-f", "cudaarchs"]


def test_format_version_1_opens_whole(machine):
    report = machine.run("-i", FIXTURES / "inventory-v1.yaml", "--cuda", "12.9", "-f", "json").json
    keys = ("name", "gpu", "cc", "driver", "cuda", "hosts", "count", "tags")
    assert [tuple(group[key] for key in keys) for group in report["groups"]] == [
        (
            "volta",
            "Tesla V100-SXM2-32GB",
            "7.0",
            "535.104.05",
            "12.4",
            ["gpu[01-08]"],
            8,
            ["train"],
        ),
        ("viz", "rtx6000", "7.5", "570.10", "12.7", ["viz1", "viz[2-3]"], None, ["train"]),
        ("9.0", None, "9.0", None, None, [], None, ["serve"]),
        ("Prototype X", "Prototype X", "12.1", None, None, [], None, []),
    ]
    assert report["cudaarchs"] == "70-real;90-real;121-real"


def test_which_gpus_in_order(machine):
    machine.add_gpus("H100|9.0")
    assert machine.run(*PLAN).out == "90"
    machine.write("gpuarch.yaml", "groups: [{gpu: T4}]")
    assert machine.run(*PLAN).out == "75"
    machine.env["GPUARCH_INVENTORY"] = str(machine.write("env.yaml", "groups: [{gpu: A100}]"))
    assert machine.run(*PLAN).out == "80"
    assert machine.run(*PLAN, "-g", "L4").out == "89"
    assert machine.run(*PLAN, "-g", "L4", "-i", "-", stdin="groups: [{cc: 70}]").out == "70-real;89"
    assert machine.run(*PLAN, "--local").out == "80-real;90"


def test_files_add_up_and_share_aliases(machine):
    machine.write("a.yaml", "groups: [{gpu: big}]")
    machine.write("b.yaml", "aliases: {BIG: H100}\n---\ngroups: [{gpu: T4}]")
    assert machine.run(*PLAN, "-i", "a.yaml", "-i", "b.yaml").out == "75-real;90"
    machine.write("c.yaml", "aliases: {big: A100}")
    machine.run(*PLAN, "-i", "b.yaml", "-i", "c.yaml").expect(2, "c.yaml:1:16", "b.yaml:1:16")


def test_select_and_policy_override(machine):
    machine.write("gpuarch.yaml", FULL)
    assert machine.run(*PLAN, "--select", "train").out == "70-real"
    assert machine.run(*PLAN, "--select", "viz,serve", "--ptx", "highest").out == "75-real;90"
    assert machine.run(*PLAN, "--select", "train", "--minimal=false").out == "70-real;75-real"
    machine.run(*PLAN, "--select", "trian").expect(2, "did you mean 'train'?")


def test_all_errors_come_in_one_pass(machine):
    machine.write(
        "gpuarch.yaml",
        """version: 1
groups:
  - gpu: A100
    drivr: 535
  - gpu: rtx3099
    count: many
  - {gpu: H100, cc: 8.0}
  - name: empty
  - cc: 9.10
    hosts: n[3-1]
  - gpu: T4
    gpu: L4
    driver: 12.4
policy: {ptx: higest, minmal: true}
""",
    )
    errors = machine.run(*PLAN).expect(2, "did you mean 'driver'?", "'GeForce RTX 3090'").stderr
    places = "4:5 5:10 6:12 7:11 8:5 9:9 10:12 12:5 13:13 14:15 14:23".split()
    assert [place for place in places if f"gpuarch.yaml:{place}: " in errors] == places
    assert errors.count("error:") == len(places)


def alias_bomb():
    lines = ["x-0: &a0 [a, a, a, a, a, a, a, a, a, a]"]
    lines += [f"x-{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]" for n in range(1, 12)]
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("", "the inventory is empty"),
        ("groups: []", "no NVIDIA GPU is listed"),
        ("version: 2\nracks: []", "upgrade gpuarch"),
        ("- gpu: A100", "must be a mapping"),
        ("groups:\n\t- gpu: A100", "not tabs"),
        ("groups: [{gpu: A100, hosts: [n[1-2]]}]", "quote a host list"),
        ("groups: &g [*g]", "no finished anchor"),
        ("groups: [{<<: 1, gpu: A100}]", "only merge mappings"),
        ('groups: [{gpu: "A1\\0"}]', "NUL"),
        ("groups: [{gpu: RTX 6000, cc: 9.0}]", "contradict"),
        ("groups: [{gpu: mi300x}]", "not an NVIDIA GPU"),
        ("aliases: {a: RTX 6000}\ngroups: [{gpu: a}]", "ambiguous"),
        ("groups: [{gpu: T4, hosts: 'n[1-99999999]'}]", "the limit"),
        ("groups: " + "[" * 5000, "nested more than 64 deep"),
        (alias_bomb(), "with its aliases expanded"),
        (b"groups: [{gpu: caf\xe9}]", "save the file as UTF-8"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_inventory(machine, text, phrase):
    machine.write("gpuarch.yaml", text)
    assert machine.run(*PLAN).expect(2, "gpuarch.yaml", phrase).stdout == ""


def test_a_huge_or_missing_file_is_refused(machine):
    with machine.write("big.yaml", "").open("w") as file:
        file.truncate(65 << 20)
    machine.run(*PLAN, "-i", "big.yaml").expect(2, "larger than 64 MiB")
    machine.run(*PLAN, "-i", "gone.yaml").expect(2, "gone.yaml: cannot open it")
    machine.run(*PLAN, "-i", ".").expect(2, "cannot read it")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_saved_on_windows(machine, encoding):
    machine.write("gpuarch.yaml", FULL.replace("\n", "\r\n").encode(encoding))
    assert machine.run(*PLAN).out == "70-real;90-real;121-real"


def test_pasted_from_a_web_page(machine):
    machine.write("gpuarch.yaml", FULL.replace(" ", "\u00a0"))
    assert machine.run(*PLAN).out == "70-real;90-real;121-real"


def test_hostile_names_stay_text(machine):
    name = "a\"b'c $(touch x) `id` ;#${X}\n\033[2J]]"
    inventory = {"groups": [{"name": name, "gpu": name, "cc": "8.0", "tags": [name]}]}
    path = machine.write(name.replace("\n", "\n/") + ".yaml", json.dumps(inventory))
    plan = ["-i", path, "--cuda", "12.4"]
    assert machine.run(*plan, "-f", "json").json["groups"][0]["name"] == name
    for format_name in ("gencode", "cmake", "ninja", "make", "env"):
        result = machine.run(*plan, "-f", format_name)
        assert result.out == machine.run("-g", "80", "--cuda", "12.4", "-f", format_name).out
        assert "\033" not in result.stderr
    assert "\033" not in machine.run("explain", *plan).expect(0, "\\x1b[2J").stdout


@pytest.mark.parametrize(
    ("inventory", "expected"),
    [
        ("groups: [{gpu: RTX 3090 + RTX 4090}]", "86-real;89"),
        ("groups: [{gpu: RTX 3090 + RTX 4090, cc: 8.6}]", "86-real;89"),
        ("groups: [{gpu: RTX 6000 + A100, cc: 7.5}]", "75-real;80"),
        ("groups: [{gpu: RX 6800 + T4}]", "75"),
        ("aliases: {mixed: A100 + T4}\ngroups: [{gpu: mixed}]", "75-real;80"),
        ("groups: [{cc: 10}, {cc: 8}]", "80-real;100"),
    ],
)
def test_no_stated_card_is_lost(machine, inventory, expected):
    machine.write("gpuarch.yaml", inventory)
    assert machine.run(*PLAN).expect(0).out == expected


def test_two_cards_in_one_gpu_option(machine):
    assert machine.run(*PLAN, "--gpu", "A100 + T4").expect(0).out == "75-real;80"
    machine.run(*PLAN, "--gpu", "A100 + RTX 6090").expect(2, "'RTX 6090' is not a known GPU")


def test_an_inventory_pasted_with_its_prompts(machine):
    machine.write("gpuarch.yaml", f"me@login:~$ cat gpuarch.yaml\n{FULL}me@login:~$ ")
    assert machine.run(*PLAN).out == "70-real;90-real;121-real"


def test_a_comma_parts_tags_without_brackets_too(machine):
    text = "groups:\n- gpu: A100\n  tags: train, prod\n- gpu: T4\n  tags: prod\n"
    machine.write("gpuarch.yaml", text)
    assert machine.run(*PLAN, "--select", "prod").expect(0).out == "75-real;80"


def test_a_faulty_alias_is_not_called_another_vendors(machine):
    machine.write("gpuarch.yaml", "groups: [{gpu: big}]\naliases: {big: huge}")
    assert "skipped" not in machine.run(*PLAN).expect(2, "'huge' is not a known GPU").stderr
