"""Each line is used, or says nothing about GPUs, or is reported."""

import re

import pytest
import yaml
from importing import groups, read, sample

NODE = "n1|gpu:t4:1|ib|p\n"


@pytest.mark.parametrize(
    "line",
    [
        "We also have two V100s.",
        "## Fails on 8xH100",
        "> it broke on my 3090 too",
        "the new RTX 6090 arrives in May",
        "and a Titan V under the desk",
        "tested with an NVIDIA A2",
        "no kernel image for sm_61",
        "RuntimeError: needs compute capability 8.0",
        "srun --gres=gpu:2 hostname",
        "  limits: {nvidia.com/gpu: 1}",
        "GPU=h100",
        "n2 has two Volta boards.",
        "Hopper",
        "the old box (1080) is gone",
        "3090 works",
        "same with 1080s",
        "it was 2x3090 before",
        "fails for 3090x2",
        "my 970 too",
        "it is a gt650m laptop",
        "Titans? only a Titan",
        "not on Orin Nano",
        "the login node has a P4",
        "and in a g5.xlarge.",
        "we rent p4d as well",
        "an RTX 6000 of some kind",
        "ask for gpu:z900:2",
        "a T4 and a V100",
        "one more with CC 8.6",
    ],
)
def test_a_line_that_speaks_of_a_gpu_makes_the_import_partial(machine, line):
    result = read(machine, f"{NODE}\n{line}\n").expect(1, "<stdin>:3: this line speaks of a GPU")
    assert groups(result, "hosts", "cc") == [("n1", 7.5)]


def test_other_lines_are_counted_in_one_note(machine):
    lines = [
        "L2 cache: 4 MiB, and k8s runs on port 8000 of a2",
        "Include the log, please",
        "Note: the GPU is idle at 1080 MHz, with 1080x1920 pixels and a Xeon E5-1650",
        "main.c:3090 wrote 00000000-a100-4000-8000-000000000000 in 2080.5",
        "turn on amp, on the m5.xlarge or cache.t4g.small with com.nvidia.spark",
        "GPU 0: out of memory",
        "placed on /gpu:0 (null)",
        "warning: nothing to do",
    ]
    quiet = "me@a100-1:~$ sinfo -p a100\n# n2|gpu:k80:1|ib|p\n```\n"
    result = read(machine, quiet + NODE + "\n".join(lines), "--strict").expect(0)
    assert result.stderr == "gpuarch: note: passed over 8 lines in which no GPU is named\n"
    assert groups(result, "hosts", "cc") == [("n1", 7.5)]


@pytest.mark.parametrize(
    "line",
    [
        "Take the T4 for inference.",
        "The RTX 6000 is the large one, and this RTX 6000 Ada too",
        "Both Turing and Ada Lovelace are here",
        "build for sm_75, or compute capability 8.9",
        "ask with --gres=gpu:t4:1",
        "a g4dn.xlarge is much like it",
    ],
)
def test_a_line_about_a_gpu_of_the_result_is_a_note(machine, line):
    machine.write("later.csv", "n2,RTX 6000 Ada\nn3,Tesla T4\n")
    result = read(machine, f"{NODE}{line}\n", "-", "later.csv", "--strict")
    assert "missing" not in result.expect(0, "the result has already").stdout


@pytest.mark.parametrize(("heading", "status"), [("notes", 0), ("spare", 1)])
def test_a_cell_counts_as_a_line_does_but_a_remark_only_warns(machine, heading, status):
    sheet = f"host,gpu,{heading}\nn1,T4,the T4 is new\n"
    read(machine, sheet).expect(0, "the result has already: T4")
    sheet += "n2,T4,also a Pascal card\n"
    read(machine, sheet).expect(status, "<stdin>:3: ", "not imported")
    read(machine, sheet, "--strict").expect(1)
    read(machine, sheet + "\nWe have a Pascal.\n").expect(1, "this line speaks")


def test_the_figures_of_a_report_are_no_models(machine):
    text = sample("smi-query.txt") + "    Process ID : 2080\n    Performance State : P4\n"
    read(machine, text).expect(0)


def test_many_unread_lines_are_summed_up(machine):
    result = read(machine, NODE + "it fails on the H100\n" * 500).expect(1, "499 more like it")
    assert result.stderr.count("error:") == 1
    lines = "".join(f"see the RTX {number}\n" for number in range(7001, 7031))
    assert read(machine, NODE + lines).expect(1, "10 more like these").stderr.count("error:") == 21


@pytest.mark.parametrize(
    "line", ['it has a "V100": #1', "ssh: connect to host n2 port 22: refused"]
)
def test_an_incomplete_import_does_not_plan_until_it_is_settled(machine, line):
    read(machine, f"{NODE}{line}\n", "-o", "gpuarch.yaml").expect(1)
    plan = ["--cuda", "12.4", "-f", "cudaarchs"]
    machine.run(*plan).expect(2, "was incomplete", line)
    text = read(machine, f"{NODE}{line}\n").stdout
    assert yaml.safe_load(text)["missing"] == [f"<stdin>:2: {line}"]
    machine.write("gpuarch.yaml", text.partition("missing:")[0])
    assert machine.run(*plan).expect(0).out == "75"


HTML = "<table>\n<tr><th>GPU</th></tr>\n<tr>\n<td>n2</td>\n<td>A100</td>\n</tr>\n</table>\n"


@pytest.mark.parametrize(
    ("text", "cause", "fix"),
    [
        ("| n2 | A100 |\n| n3 | L4 |\n", "a table without a heading", "give the table a heading"),
        (HTML, "this is HTML", "save that as CSV"),
        ("n2    rack 7    3090    ann\n", "a table without a heading", "give the table a heading"),
        (
            "Lab box|8 cores|two A100 cards\n",
            "a table without a heading",
            "give the table a heading",
        ),
    ],
)
def test_other_shapes_are_refused_by_name(machine, text, cause, fix):
    assert read(machine, text).expect(2, cause, fix).stdout == ""
    assert groups(read(machine, NODE + "\n" + text).expect(1, fix), "cc") == [(7.5,)]


@pytest.mark.parametrize("line", ["Dear team,", "it fails on the H100"])
def test_an_unknown_format_gets_one_message(machine, line):
    result = read(machine, f"{line}\n" * 500).expect(2, "sinfo -a", "kubectl get", "nvidia-smi --")
    assert result.stderr.count("error:") == 1


@pytest.mark.parametrize("word", ["builder", "Model", "GPU", "note", "CUDA0"])
def test_a_label_is_no_host(machine, word):
    result = read(machine, f"{word}:\n{sample('smi-list.txt')}{word}: A30\n")
    assert set(groups(result, "hosts")) == {(None,)}


def test_a_heading_of_clush_holds_for_one_report(machine):
    text = f"---------------\nn[1-2] (2)\n---------------\nGPU 0: L4\n\nMine:\n{sample('smi.csv')}"
    assert groups(read(machine, text), "hosts", "cc") == [(None, 6.1), (None, 8.0), ("n[1-2]", 8.9)]


def test_the_alias_for_many_scattered_hosts_is_valid_yaml(machine):
    text = "".join(f"rack{n}-node|gpu:4|ib|p\n" for n in range(100, 1000, 2))
    hint = re.search("aliases: .*", read(machine, text).expect(1).stderr)[0]
    assert len(yaml.safe_load(hint)["aliases"]) == 1
    site = machine.write("site.yaml", hint.replace("MODEL", "A100 + T4"))
    assert groups(read(machine, text, "-i", site).expect(0), "cc") == [(7.5,), (8.0,)]


@pytest.mark.parametrize(
    ("command", "phrase"),
    [
        ("yes ''", "more than 5000000 lines"),
        ("while printf %9999s x; do :; done", "longer than 16 MiB"),
    ],
)
def test_endless_input_is_refused(machine, command, phrase):
    machine.shell(f"{command} 2>/dev/null | gpuarch import").expect(2, phrase)


@pytest.mark.parametrize(
    "line", ["A pair of 2080Tis.", "A DGX-1 is in room 4.", "Some have Compute Capability 7.0."]
)
def test_plurals_machines_and_capitals_count(machine, line):
    read(machine, f"n1,A100\n{line}\n").expect(1, "speaks of a GPU")
