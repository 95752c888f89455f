import re
import socket

import pytest
from importing import SAMPLES, groups, read

SLURM = """# Written by `gpuarch import`.
version: 1
groups:
  - name: v100-32g
    gpu: v100-32g
    cc: 7.0
    hosts: fir04
    count: 2
    tags: [short]
  - name: t4
    gpu: t4
    cc: 7.5
    hosts: fir03
    count: 1
    tags: [short]
  - name: a100
    gpu: a100
    cc: 8.0
    hosts: fir[01-02]
    count: 4
    tags: [long, short]
  - name: "3090"
    gpu: "3090"
    cc: 8.6
    hosts: fir03
    count: 2
    tags: [short]
  - name: h100-1g-10gb
    gpu: h100_1g.10gb
    cc: 9.0
    hosts: fir05
    tags: [short]
"""


@pytest.mark.parametrize(
    "name",
    ["sinfo.txt", "sinfo-grouped.txt", "scontrol.txt", "scontrol-one-line.txt", "slurm.conf"],
)
def test_every_slurm_format_gives_one_inventory(machine, name):
    assert machine.run("import", SAMPLES / name).expect(0, "skipped fir06").stdout == SLURM


def test_the_order_of_the_input_does_not_matter(machine):
    lines = (SAMPLES / "sinfo.txt").read_text().splitlines()
    assert read(machine, "\n".join(reversed(lines))).stdout == SLURM


@pytest.mark.parametrize(
    "name",
    [
        "smi.csv",
        "smi-list.txt",
        "smi-table.txt",
        "smi-query.txt",
        "collect-env.txt",
        "vllm-env.txt",
    ],
)
@pytest.mark.parametrize("wrapping", ["plain", "pdsh", "clush -b"])
def test_reports_of_one_machine(machine, name, wrapping):
    text = (SAMPLES / name).read_text()
    if wrapping == "pdsh":
        text = "".join(f"n{host}: {line}\n" for line in text.splitlines() for host in (1, 2))
    elif wrapping == "clush -b":
        text = f"---------------\nn[1-2] (2)\n---------------\n{text}"
    rest = (None if wrapping == "plain" else "n[1-2]", None if "list" in name else "550.90.07")
    assert groups(read(machine, text).expect(0), "gpu", "count", "hosts", "driver") == [
        ("NVIDIA TITAN X (Pascal)", 1, *rest),
        ("NVIDIA A30", 2, *rest),
    ]


@pytest.mark.parametrize("name", ["nodes.json", "nodes.yaml"])
def test_kubernetes(machine, name):
    result = machine.run("import", SAMPLES / name).expect(0, "skipped ash-5")
    assert groups(result, "hosts", "cc", "count", "driver", "tags") == [
        ("ash-3", 7.5, 1, None, ["small"]),
        ("ash-1", 8.9, 2, "550.90.07", None),
        ("ash-4", 9.0, 8, None, None),
        ("ash-2", 10.3, None, "580.65.06", ["aarch64"]),
    ]


@pytest.mark.parametrize(
    "text",
    [
        (SAMPLES / "sheet.csv").read_text(),
        "elm[1-3,7],A100 80GB,550.90.07\nelm8,3090\n",
        "sep=;\nDriver;GPU Model;Node;CC\n550.90.07;A100 80GB;elm[1-3,7];8\n;3090;elm8;8,6\n;;;\n",
        "host\tgpu\tdriver\nelm[1-3,7]\tA100 80GB\t550.90.07\nelm8\t3090\nelm9\tnone\n",
    ],
)
def test_sheets(machine, text):
    found = groups(read(machine, text).expect(0), "hosts", "gpu", "driver")
    assert found == [("elm[1-3,7]", "A100 80GB", "550.90.07"), ("elm8", "3090", None)]


SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n").replace("\\\n\n", "\\\n"),
    "prompt": lambda text: f"(base) [me@login ~]$ some command\n{text}me@login:~$ ",
    "no last newline": str.rstrip,
    "from a web page": lambda text: text.replace(" ", "\u00a0"),
}


@pytest.mark.parametrize("name", sorted(path.name for path in SAMPLES.iterdir()))
@pytest.mark.parametrize("variant", SAVED_AS)
def test_files_as_people_save_them(machine, name, variant):
    text = (SAMPLES / name).read_text()
    assert read(machine, SAVED_AS[variant](text)).expect(0).stdout == read(machine, text).stdout


@pytest.mark.parametrize(
    ("plain", "marked"), [(r"([^|\n]+)", r'"\1"'), ("(gpu)", "\033[01;31m\033[K\\1\033[m\033[K")]
)
def test_quoted_or_coloured_sinfo(machine, plain, marked):
    text = (SAMPLES / "sinfo.txt").read_text()
    assert read(machine, re.sub(plain, marked, text)).expect(0).out == read(machine, text).out


@pytest.mark.parametrize(
    "text",
    [
        "n1|gpu:t4:1|(null)|p\nn2|'gpu:a100:4'|(null)|p\n",
        'NodeName=n1 Gres=gpu:t4:1\nNodeName="n2 Gres=gpu:a100:4"\n',
        "NodeName=n1 Gres=gpu:t4:1\nNodeName=n2 Gres=“gpu:a100:4”\n",
    ],
)
def test_stray_quotes_do_not_hide_a_gpu(machine, text):
    read(machine, text).expect(2, "<stdin>:2")


@pytest.mark.parametrize("row", ["gpu:2,gpu:t4:1|turing", "gpu:2|turing,hopper", "gpu:80:2|ib"])
def test_what_import_leaves_open_stays_open_until_its_alias_is_given(machine, row):
    machine.write("nodes", f"n1|{row}|p\n")
    result = machine.run("import", "nodes", "-o", "gpuarch.yaml").expect(1)
    machine.run("--cuda", "13.0").expect(2)
    machine.write("site.yaml", re.search("aliases: .*", result.stderr)[0].replace("MODEL", "L4"))
    machine.run("import", "nodes", "-i", "site.yaml", "-o", "gpuarch.yaml").expect(0)
    assert machine.run("--cuda", "13.0", "-f", "cudaarchs").expect(0).out.endswith("89")


def test_a_generation_that_is_left_open_does_not_read_back_as_a_range(machine):
    result = read(machine, "n1|gpu:2|ampere|p\n", "-o", "gpuarch.yaml").expect(1)
    machine.run("--cuda", "13.0").expect(2)
    machine.write("site.yaml", re.search("aliases: .*", result.stderr)[0].replace("A30", "L4"))
    read(machine, "n1|gpu:2|ampere|p\n", "-i", "site.yaml", "-o", "gpuarch.yaml").expect(0)
    assert machine.run("--cuda", "13.0", "-f", "cudaarchs").expect(0).out == "89"


def test_inputs_merge_by_host_in_either_order(machine):
    inputs = [SAMPLES / "sinfo.txt", SAMPLES / "pdsh.txt"]
    result = machine.run("import", *inputs).expect(0)
    assert result.stdout == machine.run("import", *reversed(inputs), inputs[0]).stdout
    assert {("fir01", "a100", 4, "580.65.06"), ("fir02", "a100", 4, "570.124.06")} < set(
        groups(result, "hosts", "gpu", "count", "driver")
    )


def test_a_driver_settles_what_the_scheduler_leaves_open(machine):
    machine.write("slurm", "n1|gpu:rtx6000:2|(null)|p\nn2|gpu:1|(null)|p\nn3|(null)|(null)|p\n")
    machine.write(
        "smi", "n1: GPU 0: Quadro RTX 6000\nn2: GPU 0: NVIDIA L4\nn3: nvidia-smi: not found\n"
    )
    assert groups(machine.run("import", "slurm", "smi").expect(0), "hosts", "cc") == [
        ("n1", 7.5),
        ("n2", 8.9),
    ]


def test_inputs_that_disagree_are_both_kept_and_said(machine):
    machine.write("slurm", "n1|gpu:v100:2|(null)|p\n")
    machine.write("smi", "n1: GPU 0: NVIDIA L4\n")
    assert groups(machine.run("import", "slurm", "smi").expect(0, "warning: n1"), "cc") == [
        (7.0,),
        (8.9,),
    ]


@pytest.mark.parametrize(
    ("gres", "features", "expected"),
    [
        ("gpu:4", "GPU_GEN:AMP,GPU_CC:8.6,CPU_SKU:7542", [8.6]),
        ("gpu:4", "cc70,cc90,cc80", [9.0]),
        ("gpu:4", "turing,48gb", [7.5]),
        ("gpu:4", "ampere,l4", [8.9]),
        ("gpu:rtx6000:4", "turing", [7.5]),
        ("gpu:tesla:2", "p100", [6.0]),
        ("gpu:3g.40gb:2", "h100", [9.0]),
        ("gpu:a100:no_consume:1", "v100", [8.0]),
        ("gpu:4", "ampere,cuda80gb", [None]),
        ("gpu:4", "v100,t4", [None]),
        ("gpu:4", "v100_t4", [None]),
        ("gpu:4", "a2,volta", [None]),
        ("gpu:4", "t4,volta", [None]),
        ("gpu:4", "n1,ib", [None]),
        ("gpu:4", "p4,pascal", [6.1]),
        ("gpu:4", "gpu_a2", [8.6]),
        ("gpu:4", "n1,v100", [7.0]),
        ("gpu:80:4", "(null)", [None]),
        ("gpu:v100:2,gpu:new:2", "v100,volta", [7.0, None]),
    ],
)
def test_features_are_clues_but_never_guesses(machine, gres, features, expected):
    result = read(machine, f"n1|{gres}|{features}|gpu_a100\n").expect(int(None in expected))
    assert [cc for (cc,) in groups(result, "cc")] == expected
    machine.run("-i", "-", "--cuda", "12.9", stdin=result.stdout).expect(2 * (None in expected))


def test_an_unresolved_node_is_kept_until_an_alias_settles_it(machine):
    text = "a100-[1-2]|gpu:4|(null)|p\nv1|gpu:rtx6000:2|(null)|p\nf1|gpu:u250:1|(null)|p\n"
    result = read(machine, text).expect(1, "aliases: {rtx6000: Quadro RTX 6000}")
    result.expect(1, 'aliases: {"unknown@a100-[1-2]": MODEL}')
    machine.write("gpuarch.yaml", result.stdout)
    plan = ["--cuda", "12.9", "-f", "cudaarchs"]
    machine.run(*plan).expect(2, "rtx6000", "unknown@a100-[1-2]")
    site = machine.write(
        "site.yaml", 'aliases: {rtx6000: 8.9, "unknown@a100-[1-2]": H100, u250: not-nvidia}'
    )
    assert machine.run(*plan, "-i", "gpuarch.yaml", "-i", site).out == "89-real;90"
    read(machine, text, "-i", site, "-o", "gpuarch.yaml").expect(0)
    assert machine.run(*plan).out == "89-real;90"
    read(machine, text, "-i", site, "-o", site).expect(2, "import did not write")
    assert site.read_text().startswith("aliases")


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("n1: NVIDIA L4, 8.9\nn2: No devices were found\n", "n2: it named no GPU"),
        ("n1: NVIDIA L4, 8.9\npdsh@login: n2: ssh exited with exit code 255\n", "n2"),
        ("n1: GPU 0: NVIDIA L4\nn1: Unable to determine the device handle for GPU1\n", "n1"),
        ("host,gpu\nn1,L4\nn2,\n", "n2"),
        ("n1: NVIDIA L4, 8.9\nn2: Permission denied (publickey).\n", "n2: it named no GPU"),
        (
            "init: found 2 CUDA devices:\n  Device 0: L4, compute capability 8.9\n",
            "counts 2 GPUs, but lists 1",
        ),
        ("GPU 0: L4\nPyTorch version: 2.6\nIs CUDA available: True\n", "<stdin>:2"),
        ("n1|gpu:l4:1|ib|p\nn2|(null)|ib,p100|p\n", "n2: its GRES lists no GPU"),
        ("n1|gpu:l4:1|ib|p\nn2|mps:100|ib|p\n", "though it has 'mps:100'"),
        ("n1|gpu:l4:1|ib|p\nn2|(null)|ib|gpu\n", "the partition 'gpu'"),
        ("n1|gpu:l4:1|ib|p\ngpu2|(null)|ib|p\n", "gpu2: no GPU is listed for it"),
        ("n1,L4\nNodeName=n2 Arch=x86_64\n Gres=(null)\n CfgTRES=cpu=4,gres/gpu=2\n", "n2: its"),
        ("n1,L4\nNodeName=n2 AutoDetect=nvml\n", "n2: gres.conf gives it a GPU"),
        ("n1,L4\nn2\n  state = free\n  resources_available.ngpus = 2\n", "n2: the input does not"),
        ("n1,L4\nn2,Z900\n", "'Z900' is not a known GPU"),
        ("n2,Z900\nn1,L4\n", "'Z900' is not a known GPU"),
        ("name\nNVIDIA L4\nNVIDIA Z900\n", "'NVIDIA Z900' is not a known GPU"),
    ],
)
def test_no_node_goes_missing_in_silence(machine, text, phrase):
    assert (8.9,) in groups(read(machine, text).expect(1, phrase), "cc")


ROWS = [("n1", "gpu:v100:2,gpu:t4:2", "ib"), ("n22", "gpu:t4:1", "(null)")]


def padded(width, separator, align="<"):
    return "".join(
        f"{n:{align}8}{separator}{g[:width]:{align}{width}}{separator}{f:{align}9}\n"
        for n, g, f in ROWS
    )


@pytest.mark.parametrize(("separator", "align"), [(" ", "<"), ("|", "<"), (" ", ">"), ("", "<")])
def test_output_cut_by_a_width_is_refused(machine, separator, align):
    assert read(machine, padded(10, separator, align)).expect(2, "sinfo -a -N -h -o").stdout == ""
    assert len(groups(read(machine, padded(30, separator, align)).expect(0), "cc")) == 3


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("", "lists no node"),
        ("c1|(null)|ib|cpu\n", "has an NVIDIA GPU"),
        ("PARTITION AVAIL NODES STATE NODELIST\ngpu up 2 idle n[1-2]\n", "no GRES column"),
        ("n1|gpu:t4:1|ib|p\nn2|gpu:t4\n", "<stdin>:2"),
        ("n1|gpu:t4:1(S|ib|p\n", "malformed"),
        ("n[1-9999999]|gpu:t4:1|ib|p\n", "the limit"),
        ("host,gpu,driver\nn1,T4,12.4\n", "<stdin>:2: '12.4' is not a driver"),
        ("Dear team, see below\nthanks\n", "cannot read"),
        ('{"kind": "Pod", "metadata": {"name": "a"}}', "not a Node"),
        ('{"items": [{"metadata": {"name": "a"}}', "not valid JSON"),
        ('{"items": [], "a": ' + "[" * 999, "nested more than 64"),
        ("version: 1\ngroups: []\n", "an inventory already"),
        (b"PK\3\4\0\0\0", "saved as CSV"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_writes_nothing(machine, text, phrase):
    assert read(machine, text).expect(2, phrase).stdout == ""


def test_it_reads_back_to_the_same_fleet(machine):
    odd = "a\"b' $(x) #c: {d}\033\\"
    quoted = odd.replace('"', '""')
    result = read(machine, f'host,gpu,cc,driver,tags\nno,"{quoted}",9.0,570.10,"yes #1"\n')
    assert groups(result, "hosts", "gpu", "driver", "tags") == [
        ("no", odd, "570.10", ["#1", "yes"])
    ]
    (group,) = machine.run("-i", "-", "--cuda", "12.4", "-f", "json", stdin=result.stdout).json[
        "groups"
    ]
    assert (group["hosts"], group["gpu"], group["driver"]) == (["no"], odd, "570.10")


def test_local_describes_every_card(machine):
    machine.run("import", "--local").expect(3, "finds no GPU")
    machine.add_gpus("Tesla T4|7.5", "Tesla T4|7.5")
    result = machine.run("import", "--local", CUDA_VISIBLE_DEVICES=0, FAKE_DRIVER="535.104.05")
    host = socket.gethostname().split(".")[0]
    assert groups(result, "hosts", "count", "driver", "cuda") == [(host, 2, "535.104.05", "13.0")]


def test_the_alias_for_a_name_that_is_not_utf8_settles_it(machine):
    machine.write("nodes.txt", b"n1|gpu:rtx6000\xe9:1|(null)|viz\n")
    result = machine.run("import", "nodes.txt").expect(1, "unresolved")
    machine.write("site.yaml", result.stderr.split("like this: ")[1].splitlines()[0])
    machine.run("import", "nodes.txt", "-i", "site.yaml").expect(0, "cc: 7.5")


@pytest.mark.parametrize("name", ["mixed + H100", "H100 + mixed", "H100/mixed"])
def test_an_alias_for_two_cards_keeps_both_beside_a_third(machine, name):
    aliases = "aliases: {mixed: A100 + T4}\n"
    machine.write("site.yaml", aliases)
    machine.write("typed.yaml", f"{aliases}groups: [{{gpu: {name}}}]")
    machine.write("nodes.csv", f"host,gpu\nn1,{name}\n")
    machine.run("import", "nodes.csv", "-i", "site.yaml", "-o", "imported.yaml").expect(0)
    for inventory in ("typed.yaml", "imported.yaml"):
        result = machine.run("-i", inventory, "--cuda", "13.0", "-f", "cudaarchs").expect(0)
        assert result.out == "75-real;80-real;90"
