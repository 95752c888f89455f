"""Which code `slim` keeps, and what `check` says of the result."""

import random

import pytest
from fatbins import archive, concatenated, container, container_of, elf, entry, program
from packages import pip_install
from slimming import (
    MANY_KERNELS,
    assert_only_dropped,
    containers,
    held,
    large_container,
    record_line,
)
from windows_files import coff_object, dll

EVERYTHING = "sm_75 sm_80 sm_86 sm_90 sm_90a sm_100 compute_75 compute_90 compute_100"
H100 = ["-g", "H100", "--driver", "580"]


def slim(machine, contents, *options, name="a.so", status=0):
    path = machine.write(name, contents)
    machine.run("slim", *options, name).expect(status)
    return path.read_bytes()


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ("-g H100 --ptx none", "sm_90a"),
        ("-g H100", "sm_90a compute_100"),
        ("-g H100 --ptx 9.0", "sm_90a compute_90"),
        ("-g H100 --ptx 8.6", "sm_90a compute_75"),
        ("-g T4,L4 --ptx none", "sm_75 sm_86"),
        ("-g A100,120 --ptx none", "sm_80 compute_100"),
    ],
)
def test_it_keeps_what_some_group_loads(machine, options, kept):
    before = program(EVERYTHING, EVERYTHING)
    after = slim(machine, before, "--driver", "580", *options.split())
    assert held(after) == [kept, kept]
    assert_only_dropped(before, after)


def test_the_inventorys_policy_decides_about_ptx(machine):
    machine.write("gpuarch.yaml", "groups: [{gpu: A100}]\npolicy: {ptx: none}")
    path = machine.write("a.so", program(EVERYTHING))
    machine.run("slim", "a.so").expect(0, "none is kept for future GPUs", "gpuarch.yaml (8.0)")
    assert held(path.read_bytes()) == ["sm_80"]


@pytest.mark.parametrize(
    ("name", "wrap"),
    [
        ("a.o", lambda code: elf({"__nv_relfatbin": code})),
        ("a.a", lambda code: archive(program(code), b"odd", program(code))),
        ("a.dll", lambda code: dll({".nv_fatb": code})),
        ("a.lib", lambda code: archive(coff_object({".nv_fatbin": code}))),
    ],
)
def test_each_kind_of_file(machine, name, wrap):
    before = wrap(container("sm_80 sm_90 sm_100"))
    after = slim(machine, before, *H100, name=name)
    assert set(held(after)) == {"sm_90"}
    assert_only_dropped(before, after)
    machine.run("check", "-g", "A100", name).expect(1, "slimmed")


def test_a_bare_fat_binary_ends_with_its_container(machine):
    before = large_container("sm_80 sm_90 sm_100")
    record = machine.write("demo-1.dist-info/RECORD", record_line("a.fatbin", before))
    after = slim(machine, before, *H100, name="a.fatbin")
    assert_only_dropped(before, after.ljust(len(before), b"\0"))
    assert [end for _, end, _ in containers(after)] == [len(after)]
    assert record.read_bytes().decode() == record_line("a.fatbin", after)
    machine.run("check", "-g", "A100", "a.fatbin").expect(1, "slimmed")


def test_code_that_is_out_of_reach_still_counts(machine):
    machine.write("a.so", elf({".rodata": large_container("sm_80 sm_90")}))
    held_bytes = machine.run("check", *H100, "-f", "json", "a.so").json["files"][0]["bytes"]
    report = machine.run("slim", *H100, "-f", "json", "a.so").expect(0).json
    assert report["bytes_before"] == report["bytes_after"] == held_bytes


def test_a_device_link_may_still_take_any_cubin_that_the_fleet_runs(machine):
    before = elf({"__nv_relfatbin": container("sm_75 sm_80 sm_86 sm_90")})
    assert held(slim(machine, before, "-g", "L4", name="a.o")) == ["sm_80 sm_86"]
    shared_library = before[:16] + b"\3" + before[17:]
    assert held(slim(machine, shared_library, "-g", "L4")) == ["sm_86"]


def test_what_is_not_understood_stays(machine):
    after = slim(machine, program("unknown_80 sm_80 lto_80 sm_90"), *H100)
    assert held(after) == ["unknown_80 lto_80 sm_90"]


def test_an_unknown_driver_keeps_what_any_could_choose(machine):
    both = concatenated(entry("sm_80"), entry("sm_90"))
    before = program(container_of(entry("sm_75"), both, entry("compute_80", MANY_KERNELS)))
    options = ["-g", "H100", "--ptx", "none"]
    assert held(slim(machine, before, *options)) == ["concatenated_0 compute_80"]
    assert held(slim(machine, before, *options, "--driver", "615")) == ["sm_75 concatenated_0"]


def test_a_container_for_other_gpus_keeps_its_smallest_entry(machine):
    before = program("sm_80 sm_90", container_of(entry("sm_100a"), entry("compute_100a")))
    pip_install(machine, "demo", "1.0", {"demo/a.so": b""}, site="site")
    slimmed = machine.write("site/demo/a.so", before)
    machine.run("slim", *H100, "site").expect(0)
    assert held(slimmed.read_bytes()) == ["sm_90", "compute_100a"]


def test_more_is_taken_only_where_a_gpu_has_proved_it(machine):
    general = large_container("sm_80 sm_90 sm_100")
    before = elf({".nv_fatbin": general + container("sm_100a"), ".rodata": container("sm_100")})
    assert held(slim(machine, before, *H100, name="libcublasLt.so.13")) == ["sm_90", "", ""]
    cautious = ["sm_100a", "sm_100"]
    assert held(slim(machine, before, *H100, name="libcublasLt.so.130"))[1:] == cautious
    assert held(slim(machine, before, "-g", "A100,H100", name="libcublasLt.so.13"))[1:] == cautious


def test_a_library_that_picks_its_code_is_read_back_as_one(machine):
    before = elf({".nv_fatbin": large_container("sm_80 sm_90 sm_100") + container("sm_100")})
    assert held(slim(machine, before, *H100, name="libcublasLt.so.13")) == ["sm_90", ""]


def test_a_library_with_all_its_code_among_data_carries_the_mark_too(machine):
    before = elf({".ldata": b"".join(map(large_container, ["sm_80", "sm_90", "sm_100"]))})
    after = slim(machine, before, *H100, name="libcufft.so.12")
    assert after.count(0) > before.count(0) + 1000
    machine.run("check", *H100, "libcufft.so.12").expect(0)
    for gpu in ("A100", "B200"):
        machine.run("check", "-g", gpu, "libcufft.so.12").expect(1, "slimmed")
    assert slim(machine, after, *H100, name="libcufft.so.12") == after


@pytest.mark.parametrize("name", ["a.so", "libcublas.so.13"])
@pytest.mark.parametrize("newcomer", ["T4", "A10", "B200"])
def test_a_gpu_that_joins_later_fails_though_other_code_would_load(machine, name, newcomer):
    slim(machine, program("sm_75 sm_80 sm_86 sm_100 compute_80"), "-g", "A100", name=name)
    machine.run("check", "-g", "A100", name).expect(0)
    machine.run("check", "-g", newcomer, name).expect(1, "slimmed", "install it again")


def test_a_gpu_that_lost_nothing_keeps_its_verdict(machine):
    slim(machine, program("sm_75 sm_80 compute_80"), "-g", "A100")
    report = machine.run("check", "-g", "A10,H100", "-f", "json", "a.so").expect(0).json
    assert [group["verdict"] for group in report["files"][0]["groups"]] == ["compatible", "jit"]


def test_slimming_again_for_fewer_gpus_remembers_both_times(machine):
    once = slim(machine, program("sm_80 sm_86 sm_90 compute_80"), "-g", "A100,H100")
    twice = slim(machine, once, "-g", "H100")
    assert held(twice) == ["sm_90 compute_80"]
    for gpu in ("A100", "A10"):
        machine.run("check", "-g", gpu, "a.so").expect(1, "slimmed")


@pytest.mark.parametrize(
    ("contents", "status", "phrase"),
    [
        (program("sm_75 sm_80"), 1, "left whole"),
        (program("sm_80 sm_90", "sm_75 sm_80"), 1, "left whole"),
        (program("sm_80 sm_90", container("sm_80 sm_90")[:-8]), 2, "damaged"),
        (dll({".nv_fatb": container("sm_80 sm_90")}, signature=bytes(16)), 0, "signature"),
        (b"text", 0, "no GPU code"),
    ],
    ids=["fails", "partial", "damaged", "signed", "text"],
)
def test_a_file_that_must_stay_is_reported_and_the_others_are_slimmed(
    machine, contents, status, phrase
):
    path = machine.write("site/a.so", contents)
    machine.run("slim", *H100, "site").expect(status, phrase)
    other = machine.write("site/b.so", program("sm_80 sm_90"))
    machine.run("slim", *H100, "site")
    assert path.read_bytes() == contents
    assert held(other.read_bytes()) == ["sm_90"]


@pytest.mark.parametrize(
    ("name", "code", "kept"),
    [
        ("torchao", "sm_90 sm_100 sm_120", "sm_90"),
        ("torchao", "sm_100 sm_120", "sm_100 sm_120"),
        ("demo", "sm_90 sm_100 sm_120", "sm_90 sm_100 sm_120"),
    ],
    ids=["optional", "serves-nobody", "may-be-used"],
)
def test_a_group_that_does_not_use_a_file_does_not_keep_it_whole(machine, name, code, kept):
    files = {f"{name}/a.so": program(code), f"{name}/b.so": program("sm_80 sm_90")}
    pip_install(machine, name, "1.0", dict.fromkeys(files, b""), site="site")
    paths = [machine.write(f"site/{path}", contents) for path, contents in files.items()]
    fleet = ["-g", "A100,H100", "--driver", "580"]
    before = verdicts(machine, *fleet)
    machine.run("slim", *fleet, "site").expect(0)
    assert held(paths[0].read_bytes()) == [kept]
    assert verdicts(machine, *fleet) == before


@pytest.mark.parametrize(
    ("name", "containers"),
    [
        ("libcublasLt.so.12", ("sm_75 sm_80 sm_90 sm_100", "sm_80", "sm_100")),
        ("a.so", ("sm_80 compute_90a", "sm_80 sm_90")),
    ],
    ids=["picks-at-run-time", "only-a-code-is-left"],
)
def test_a_file_is_still_judged_as_the_kind_that_it_was(machine, name, containers):
    pip_install(machine, "demo", "1.0", {f"demo/{name}": program(*containers)}, site="site")
    before = verdicts(machine, *H100)
    machine.run("slim", *H100, "site").expect(0, "1 of 1")
    assert verdicts(machine, *H100) == before


def test_the_visible_gpu_decides_only_when_asked(machine):
    machine.add_gpus("NVIDIA H100 PCIe|9.0")
    before = program("sm_80 sm_90")
    assert slim(machine, before, status=2) == before
    assert held(slim(machine, before, "--local")) == ["sm_90"]


TARGETS = "75 80 86 87 89 90 90a 100 100a 100f 103 103a 120 120a 120f".split()
GPUS = "75 80 86 87 89 90 100 103 110 120 121".split()


def random_file(chance):
    version = chance.choice(["8.0", "8.0", "9.2"])
    sections = {}
    for name in chance.sample([".nv_fatbin", "__nv_relfatbin"], chance.randint(1, 2)):
        sections[name] = b""
        for _ in range(chance.randint(1, 4)):
            names = [f"{chance.choice(['sm', 'sm', 'compute'])}_{n}" for n in TARGETS]
            entries = [
                entry(each, {f"k{chance.random()}"[::2]: "works"}, version)
                for each in chance.sample(names, chance.randint(6, len(names)))
            ]
            sections[name] += container_of(*entries)
    return elf(sections)


def verdicts(machine, *fleet):
    files = machine.run("check", *fleet, "-f", "json", "site").json["files"]
    return {
        (file["path"], group["name"]): (group["verdict"], group["served_by"])
        for file in files
        for group in file["groups"]
    }


@pytest.mark.parametrize("seed", range(12))
def test_no_verdict_changes_and_none_improves(machine, seed):
    chance = random.Random(seed)
    originals = {machine.write(f"site/{n}.so", b""): random_file(chance) for n in range(25)}
    for path, contents in originals.items():
        path.write_bytes(contents)
    fleet = ["-g", ",".join(chance.sample(GPUS, chance.randint(1, 3)))]
    fleet += chance.choice([[], ["--driver", "580"], ["--driver", "595"]])
    everyone = ["-g", ",".join(GPUS)]
    own_before, others_before = verdicts(machine, *fleet), verdicts(machine, *everyone)

    command = ["slim", *fleet, "--ptx", chance.choice(["none", "highest", "8.0"]), "site"]
    ends = {file["result"] for file in machine.run(*command, "-f", "json").json["files"]}
    assert "slimmed" in ends
    assert ends <= {"slimmed", "nothing-to-drop", "not-served"}
    assert verdicts(machine, *fleet) == own_before
    for key, after in verdicts(machine, *everyone).items():
        assert after == others_before[key] or after[0] == "fails"
    for path, contents in originals.items():
        assert_only_dropped(contents, path.read_bytes())
    assert "No GPU code was dropped" in machine.run(*command).stdout
