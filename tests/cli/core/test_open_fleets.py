"""Ranges of GPUs, the fallback fleet, and PTX for both branches."""

import pytest
from fatbins import container, elf
from plans import planned

AMD64 = ("--platform", "linux/amd64")
FROM_TURING = "7.5 8.0 8.6 8.9 9.0 10.0 10.3 10.7 12.0"


def explain(machine, *words, cuda="12.9", **env):
    return machine.run("explain", "--cuda", cuda, "-f", "json", *words, **env)


def members(result):
    return " ".join(group["cc"] for group in result.json["groups"])


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        *((words, FROM_TURING) for words in ["7.5+", "sm_75+", "75+", "turing+", "T4 +", ">=T4"]),
        *(
            (words, FROM_TURING)
            for words in [">= 7.5", "\u22657.5", "Tesla T4 or newer", "T4 and up"]
        ),
        ("7.0-9.0", "7.0 7.5 8.0 8.6 8.9 9.0"),
        ("Volta-Hopper", "7.0 7.5 8.0 8.6 8.9 9.0"),
        ("Volta \u2013 Ampere", "7.0 7.5 8.0 8.6"),
        ("Tesla-T4 to A100-80GB", "7.5 8.0"),
        ("T4-A10", "7.5 8.0 8.6"),
        ("Ampere", "8.0 8.6"),
        ("NVIDIA Blackwell", "10.0 10.3 12.0"),
        ("all", f"5.0 5.2 6.0 6.1 7.0 {FROM_TURING}"),
        ("Jetson AGX Orin to H100", "8.7 8.9 9.0"),
        ("a3-highgpu-8g or newer", "9.0 10.0 10.3 10.7 12.0"),
        ("12.0-12.1", "12.0 12.1"),
        # These only look like ranges.
        ("A100-80", "8.0"),
        ("V100-32", "7.0"),
        ("p6-b200", "10.0"),
        ("Tesla V100-SXM2...", "7.0"),
        ("ampere-a100", "8.0"),
        ("RTX6000-Ada", "8.9"),
    ],
)
def test_what_the_words_stand_for(machine, words, expected):
    assert members(explain(machine, "--gpu", words, *AMD64).expect(0)) == expected


@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        ("A100 or older", "it needs a lowest GPU"),
        ("<=A100", "it needs a lowest GPU"),
        (">T4", "it needs a lowest GPU"),
        ("up to H100", "it needs a lowest GPU"),
        ("A100 + T4+", "it needs a lowest GPU"),
        ("Hopper-Volta", "the lower bound must come first"),
        ("L41+", "'L41' is not one known GPU"),
        ("RTX 6000+", "may be Quadro RTX 6000 (7.5)"),
        ("T4 to H1OO", "'H1OO' is not one known GPU"),
    ],
)
def test_a_range_is_never_taken_for_one_gpu(machine, words, phrase):
    explain(machine, "--gpu", words).expect(2, phrase)


def test_arm_hosts_add_jetsons_and_gb10(machine):
    result = explain(machine, "--gpu", "8.6+", "--platform", "linux/aarch64")
    assert members(result) == "8.6 8.7 8.9 9.0 10.0 10.3 10.7 11.0 12.0 12.1"
    explain(machine, "--gpu", "8.6+", "--platform", "linux/riscv64").expect(2, "no platform")


def test_an_inventory_takes_ranges(machine):
    machine.write(
        "gpuarch.yaml",
        "aliases: {modern: 10.3+}\n"
        "groups: [{name: old, cc: 7.0-7.5}, {gpu: modern}, {gpu: Ampere, cc: 8.6}]",
    )
    assert members(explain(machine, *AMD64)) == "7.0 7.5 10.3 10.7 12.0 8.6"
    selected = explain(machine, "--select", "old", *AMD64).json["groups"]
    assert [(each["name"], each["range"]) for each in selected] == [
        ("old/7.0", "7.0-7.5"),
        ("old/7.5", "7.0-7.5"),
    ]


@pytest.mark.parametrize("group", ["{gpu: A100, cc: 8.0+}", "{cc: 9.0-8.0}"])
def test_a_faulty_range_in_an_inventory_has_its_place(machine, group):
    machine.write("gpuarch.yaml", f"groups:\n  - {group}")
    explain(machine).expect(2, "gpuarch.yaml:2:")


def test_a_stated_capability_outranks_a_range_with_a_warning(machine):
    machine.write("gpuarch.yaml", "groups: [{gpu: tesla_t4+, cc: 7.5}]")
    assert members(explain(machine).expect(0)) == "7.5"
    explain(machine, "--strict").expect(1, "took 'tesla_t4+' for one GPU")


def test_members_past_the_toolkit_pass_strict(machine):
    words = ["--gpu", "7.5+", "--driver", "525", "--strict", *AMD64]
    result = explain(machine, *words, cuda="12.4").expect(0)
    assert planned(result) == "sm_75 sm_80 sm_86 sm_89 sm_90 compute_90"
    assert "past-toolkit" in result.codes
    drivers = {group["cc"]: group["driver"] for group in result.json["groups"]}
    assert (drivers["9.0"], drivers["12.0"]) == ("525", "570.26")
    explain(machine, *words, "--ptx", "none", cuda="12.4").expect(1, "capability 10.0 of 7.5+")
    explain(machine, *words, cuda="13.0").expect(1, "too old for CUDA 13.0")


def test_members_past_the_toolkit_assume_no_driver_of_their_own(machine):
    result = explain(machine, "--gpu", "8.6+", *AMD64, cuda="12.0").expect(0, "for CUDA 12.0")
    assert "to read PTX" not in result.said


def test_a_floor_must_be_built(machine):
    explain(machine, "--gpu", "Volta+", cuda="13.0").expect(1, "CUDA 13.0 cannot build for 7.0")
    explain(machine, "--gpu", "10.0+", cuda="12.4").expect(1, "which CUDA 12.4 cannot build")


def test_all_follows_the_toolkit_and_the_features(machine):
    assert members(explain(machine, "--gpu", "all", *AMD64, cuda="13.0")) == FROM_TURING
    result = explain(machine, "--gpu", "all", "--require", "tcgen05", *AMD64).expect(0)
    assert members(result) == "10.0 10.3 10.7"
    assert "range-assumed" in result.codes


def test_a_range_keeps_up_with_a_toolkit_that_the_tables_lack(machine):
    machine.add_toolkit("14.0", "90 120 130")
    result = machine.run("--gpu", "12.0+", "-f", "numbers", "--verify", "none", *AMD64)
    assert result.expect(0).out == "120;130"


def test_members_that_agree_share_a_row(machine):
    page = machine.run("explain", "--gpu", "7.5+", "--cuda", "12.4", *AMD64).stdout
    rows = [line.split()[2] for line in page.splitlines() if line.startswith("7.5+")]
    assert rows == ["7.5-9.0", "10.0-12.0"]


@pytest.mark.parametrize(
    ("words", "gpus", "driver"),
    [
        ("-g T4+", "7.5 (Turing) or higher", "525"),
        ("-g T4+ --ptx none", "7.5 (Turing) to 12.0 (Blackwell)", "525"),
        ("-g H100,T4,L4,L40", "7.5 (Turing), 8.9 (Ada) and 9.0 (Hopper)", "525"),
        ("-g B200", "10.0 (Blackwell)", "570.26"),
        ("-g T4,H100 --for gpu-burn", "7.5 (Turing) and 9.0 (Hopper)", "575.51.03"),
    ],
)
def test_the_sentence_for_release_notes(machine, words, gpus, driver):
    assert explain(machine, *words.split(), *AMD64).json["release_note"] == (
        f"Runs on NVIDIA GPUs of compute capability {gpus}, with driver {driver} or newer."
    )


def test_an_unserved_fleet_gets_no_such_sentence(machine):
    assert explain(machine, "-g", "K80,T4", "--allow-uncovered").json["release_note"] is None


@pytest.mark.parametrize(
    ("words", "targets"),
    [
        ("-g 9.0,12.0", "sm_90 compute_90 sm_120 compute_120"),
        ("-g 9.0,10.0,12.1", "sm_90 sm_100 compute_100 sm_121 compute_121"),
        ("-g 9.0,10.0", "sm_90 sm_100 compute_100"),
        ("-g 12.0", "sm_120 compute_120"),
        ("-g 8.0,9.0 --ptx 12.0,8.0", "sm_80 compute_80 sm_90 compute_120"),
    ],
)
def test_ptx_for_future_gpus(machine, words, targets):
    assert planned(explain(machine, *words.split())) == targets


def test_check_judges_every_member_for_the_files_platform(machine):
    def check(targets, processor):
        machine.write("lib.o", elf({".nv_fatbin": container(targets)}, machine=processor))
        return machine.run("check", "--gpu", "Turing-Hopper", "lib.o")

    x86_64, aarch64 = 62, 183
    check("sm_75", x86_64).expect(1)
    check("sm_75 sm_80 sm_90", x86_64).expect(0)
    check("sm_75 sm_80 sm_90", aarch64).expect(1, "8.7")


def test_the_fallback_comes_last(machine):
    assert members(explain(machine, GPUARCH_FALLBACK="T4")) == "7.5"
    result = explain(
        machine, "--fallback", "L4", "--driver", "550", "--strict", GPUARCH_FALLBACK="T4"
    )
    assert members(result.expect(0)) == "8.9"
    assert "fallback" in result.codes
    assert members(explain(machine, "--fallback", "L4", "--gpu", "A100")) == "8.0"
    machine.add_gpus("NVIDIA H100 PCIe|9.0")
    assert members(explain(machine, "--fallback", "L4")) == "9.0"
    explain(machine, "--driver", "550", GPUARCH_FALLBACK="L4").expect(0, "--driver has no effect")
    assert members(explain(machine, "--fallback", "L4", CUDA_VISIBLE_DEVICES="")) == "8.9"


def test_a_mistake_in_the_fallback_shows_on_the_authors_machine(machine):
    explain(machine, "--gpu", "A100", "--fallback", "L41").expect(2, "--fallback: 'L41'")
    explain(machine, GPUARCH_FALLBACK="L41").expect(2, "GPUARCH_FALLBACK: 'L41'")


def test_slim_never_takes_the_fallback(machine):
    machine.run("slim", ".", GPUARCH_FALLBACK="T4").expect(2, "needs to be told the fleet")


def test_members_that_fail_alike_share_one_error(machine):
    result = machine.run("-g", "7.5+", "--driver", "535", "--cuda", "13.0").expect(1)
    assert result.stderr.count("error:") == 1
    assert "likewise on: 8.0, 8.6, 8.9, 9.0, 10.0, 10.3 and 12.0" in result.stderr


def test_a_floor_that_no_gpu_has(machine):
    machine.run("-g", "8.1+", "--cuda", "13.0").expect(2, "no toolkit builds for 8.1")
