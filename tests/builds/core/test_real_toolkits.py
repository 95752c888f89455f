"""The tables, the planner and `check` against each toolkit of scripts/install-test-tools."""

import itertools
import re
import shlex

import pytest
from machine import REPOSITORY, TOOLS, real_nvcc, tool
from plans import EVERY_GPU, VARIANTS, all_targets, planned
from projects import KERNEL

RELEASES = sorted({"12.0", "13.2", *(path.name[5:] for path in TOOLS.glob("cuda-*"))})
FLEETS = [
    "-g T4,A100,H100",
    "-g V100,T4,3090,L4 --minimal",
    "-g A100,Orin,Thor --ptx 8.0",
    "-g H100 --require wgmma",
    "-g B200,B300,5090,GB10 --require fp4 --minimal",
    "-g A10,B200,5090 --variant family",
]


def table(name):
    lines = (REPOSITORY / "data" / name).read_text().splitlines()
    heading, *rows = [line.split("\t") for line in lines if not line.startswith("#")]
    return [dict(zip(heading, row)) for row in rows]


@pytest.fixture(params=RELEASES)
def release(request, machine):
    machine.use_real_tools(tool(f"cuda-{request.param}/bin/nvcc"))
    return request.param


def test_the_tables_agree_with_the_toolkit(machine, release):
    known_to_ptxas = set(re.findall(r"'(sm_\w+)'", machine.call("ptxas", "--help").stdout))
    assert all_targets(machine, "--cuda", release) == all_targets(machine) == known_to_ptxas
    (row,) = [row for row in table("toolkits.tsv") if row["release"] == release]
    machine.write("a.cu", KERNEL)
    assert f".version {row['ptx']}\n" in machine.call("nvcc", "-ptx", "a.cu", "-o", "-").stdout
    (header,) = machine.nvcc.parents[1].glob("targets/*/include/crt/host_config.h")
    assert f"__GNUC__ > {row['gcc']}\n" in header.read_text()


@pytest.mark.parametrize("fleet", FLEETS)
def test_every_plan_compiles_and_check_finds_exactly_it(machine, release, fleet):
    arguments = [*shlex.split(fleet), "--allow-uncovered"]
    result = machine.run("explain", *arguments, "-f", "json")
    assert planned(result) == planned(
        machine.run("explain", *arguments, "-f", "json", "--cuda", release)
    )
    if not planned(result):
        assert release < "12.8" and "fp4" in fleet
        return
    assert {target["verified"] for target in result.expect(0).json["targets"]} == {"compiled"}
    machine.write("a.cu", KERNEL)
    machine.call("nvcc", "-fatbin", "a.cu", *result.json["gencode"].split()).expect(0)
    (file,) = machine.run("check", "a.fatbin", *arguments, "-f", "json").expect(0).json["files"]
    assert (" ".join(file["targets"]), file["toolkit"]) == (planned(result), release)
    assert [g["verdict"] for g in file["groups"]] == [g["verdict"] for g in result.json["groups"]]


def test_the_feature_table_agrees_with_the_compiler_on_every_target(machine, release):
    targets = sorted(all_targets(machine))
    plan = [*EVERY_GPU, "--allow-uncovered"]
    for row in table("features.tsv"):
        probe = REPOSITORY / f"kernels/features/{row['feature']}.cu"
        rejected, allowed = set(), set()
        for variant in VARIANTS:
            said = machine.run(*plan, "--variant", variant, "--kernel", probe).said
            rejected |= set(re.findall(r"does not compile for (sm_\w+)", said))
            required = machine.run(
                *plan, "--variant", variant, "--require", row["feature"], "-f", "json"
            )
            allowed |= set(planned(required).split())
        assert sorted(itertools.chain(rejected, allowed)) == targets, row["feature"]


@pytest.mark.parametrize("release", ["10.2", "11.0"])
def test_old_nvrtc(machine, release):
    folder = machine.add_toolkit(release, "")
    (folder / "lib64").symlink_to(tool(f"nvrtc-{release}/lib"))
    result = machine.run("-g", "V100,T4", "--require", "fp16,wmma", "-f", "json").expect(0)
    assert {target["verified"] for target in result.json["targets"]} == {"compiled"}
    machine.write("bad.cu", "__global__ void k() { nonsense(); }")
    machine.run("-g", "T4", "--kernel", "bad.cu").expect(1, '"nonsense" is undefined')


def test_nvrtc_rejects_what_a_false_nvcc_offers(machine):
    folder = machine.add_toolkit("12.0", "90 95")
    (folder / "lib64").symlink_to(tool("cuda-12.0/lib"))
    machine.run("-g", "9.5").expect(1, "for sm_95", "invalid value for --gpu-architecture")


def test_a_wrapper_or_a_link_leads_to_the_toolkit(machine):
    nvcc = machine.use_real_tools().nvcc
    wrapper = machine.write("wrap/nvcc", f'#!/bin/sh\nexec "{nvcc}" "$@"\n', executable=True)
    (machine.work / "nvcc").symlink_to(real_nvcc())
    for path in (wrapper, machine.work / "nvcc"):
        machine.run("explain", "-g", "H100", "--nvcc", path).expect(0, "compute_90 (compiled)")


def test_the_users_kernel(machine):
    machine.use_real_tools().write("inc/size.h", "constexpr int size = SIZE;")
    machine.write(
        "my.cu",
        '#include <cuda_fp16.h>\n#include "size.h"\n'
        '__global__ void k(__half *h) { h[size] = h[0]; asm("barrier.cluster.arrive;"); }\n',
    )
    kernel = ["--kernel", "my.cu", "-I", "inc", "-DSIZE=3"]
    machine.run("-g", "H100", *kernel).expect(0)
    result = machine.run("-g", "T4,A100,H100", *kernel).expect(1, "requires .target sm_90")
    assert re.findall(r"does not compile for (\w+)", result.stderr) == ["sm_75", "sm_80"]
    machine.run("-g", "H100", *kernel[:2]).expect(1, "size.h", "add its folder with -I")
    machine.run("-g", "H100", "--kernel", "gone.cu").expect(2, "gone.cu")


def test_nvcc_verifies_where_there_is_no_nvrtc(machine):
    nvcc = machine.use_real_tools().nvcc
    # This wrapper hides the toolkit's folder, and the NVRTC beside it is damaged.
    script = f'#!/bin/sh\ncase $* in *--dryrun*) exec 2>/dev/null;; esac\nexec "{nvcc}" "$@"\n'
    wrapper = machine.write("kit/bin/nvcc", script, executable=True)
    machine.write("kit/lib/libnvrtc.so.13", "damaged")
    features = ",".join(
        row["feature"] for row in table("features.tsv") if "wgmma" not in row.values()
    )
    plan = ["-g", "B200", "--driver", "600", "--nvcc", wrapper, "-f", "json"]
    result = machine.run(*plan, "--require", features).expect(0)
    assert {target["verified"] for target in result.json["targets"]} == {"compiled"}
    assert "unverified" not in result.codes
    machine.write("bad.cu", "__global__ void k() { nonsense(); }")
    machine.run(*plan, "--kernel", "bad.cu").expect(1, '"nonsense" is undefined')


def test_doctor_tries_the_real_host_compiler(machine):
    machine.use_real_tools().run("doctor").expect(0, "nvcc compiles with it")
    newer = machine.write(
        "g++", '#!/bin/sh\nexec g++ -w -U__GNUC__ -D__GNUC__=99 "$@"\n', executable=True
    )
    machine.run("doctor", CUDAHOSTCXX=newer).expect(1, "unsupported GNU version", "it needs gcc 15")
    lacking = machine.run("doctor", NVCC_APPEND_FLAGS="-include gone.h")
    assert "it needs gcc" not in lacking.expect(1, "gone.h", "install the missing part").said
