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
    ],
)
def test_a_line_that_speaks_of_a_gpu_makes_the_import_partial(machine, line):
    result = read(machine, f"{NODE}\n{line}\n").expect(1, "<stdin>:3: this line speaks of a GPU")
    assert groups(result, "hosts", "cc") == [("n1", 7.5)]


def test_other_lines_are_counted_in_one_note(machine):
    lines = [
        "L2 cache: 4 MiB, and k8s runs on port 8000 of a2",
        "Include the log, please",
        "Note: the GPU is idle at 1080 pixels",
        "job 3090 wrote 00000000-a100-4000-8000-000000000000",
        "GPU 0: out of memory",
        "placed on /gpu:0 (null)",
        "warning: nothing to do",
    ]
    quiet = "me@a100-1:~$ sinfo -p a100\n# n2|gpu:k80:1|ib|p\n```\n"
    result = read(machine, quiet + NODE + "\n".join(lines), "--strict").expect(0)
    assert result.stderr == "gpuarch: note: passed over 7 lines in which no GPU is named\n"
    assert groups(result, "hosts", "cc") == [("n1", 7.5)]


def test_many_unread_lines_are_summed_up(machine):
    result = read(machine, NODE + "it fails on the H100\n" * 500).expect(1, "480 more lines")
    assert result.stderr.count("error:") == 21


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
