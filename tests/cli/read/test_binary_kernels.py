"""Which kernels count as empty, trapping or absent, in each form of code."""

import pytest
from fatbins import LZ4, ZSTD, archive, concatenated, container_of, entry, program, ptx
from guarded_kernels import flaws_of, reported_kernels
from images import docker_archive
from machine import FIXTURES
from packages import SITE

WHOLE = dict.fromkeys(["fine", "hollow", "trapping", "missing"], "works") | {"idle": "empty"}
GUARDED = {"fine": "works", "hollow": "empty", "trapping": "traps", "idle": "empty"}
FLAWS = {"hollow": "empty", "trapping": "traps", "missing": "absent"}


@pytest.mark.parametrize("packing", [0, LZ4, ZSTD], ids=["plain", "lz4", "zstd"])
@pytest.mark.parametrize("guarded", ["sm_80", "compute_80"])
@pytest.mark.parametrize("whole", ["sm_90", "compute_90"])
def test_only_the_code_that_a_group_loads_counts(machine, guarded, whole, packing):
    entries = [entry(guarded, GUARDED, packing=packing), entry(whole, WHOLE, packing=packing)]
    machine.write("app", program(container_of(*entries)))
    assert flaws_of(machine, "app", "A100") == FLAWS
    assert flaws_of(machine, "app", "H100") == {}


def test_concatenated_entries(machine):
    both = concatenated(entry("sm_80", GUARDED), entry("sm_90", WHOLE))
    machine.write("app", program(container_of(both)))
    assert flaws_of(machine, "app", "A100") == FLAWS
    (kernel,) = reported_kernels(machine, FIXTURES / "binaries/concatenated.fatbin", "A100")
    assert kernel == {"name": "store(int*)", "source": "guarded.cu", "flaw": "empty"}


def test_an_object_that_clang_made(machine):
    assert flaws_of(machine, FIXTURES / "binaries/clang-rdc.o", "A100") == {"store(int*)": "empty"}


def test_a_container_whose_only_kernel_is_absent(machine):
    machine.write("app", program(container_of(entry("sm_80", {}), entry("sm_90", {"k": "works"}))))
    assert flaws_of(machine, "app", "A100") == {"k": "absent"}


def test_containers_do_not_vouch_for_each_other(machine):
    first = container_of(entry("sm_80", {"k": "empty"}), entry("sm_90", {"k": "empty"}))
    second = container_of(entry("sm_80", {"k": "works"}), entry("sm_90", {"k": "works"}))
    machine.write("app", program(first, second))
    assert flaws_of(machine, "app", "A100") == {}


def test_a_member_of_a_static_archive_stands_in_for_its_source(machine):
    guarded = container_of(entry("sm_80", {"k": "empty"}), entry("sm_90", {"k": "works"}))
    machine.write("lib.a", archive(program(guarded)))
    assert [kernel["source"] for kernel in reported_kernels(machine, "lib.a", "A100")] == ["a.o"]


PTX_BODIES = {
    "{ }": "empty",
    "{ .reg .b64 %rd<3>;\n.loc 1 3 0\n$L: ld.param.u64 %rd1, [p];\n/* st; */ exit; }": "empty",
    "{ // st.global.u32 [%rd1], 1; {\n ret; }": "empty",
    "{ { call.uni (r), vprintf, (a); } trap; }": "traps",
    "{ { // callseq {\n call.uni\n __assertfail,\n (a); } ret; }": "traps",
    "{ // begin inline asm\n brkpt;\n ret; }": "traps",
    "{ { mov.b32 %r1, 1; } st.global.u32 [%rd1], %r1; }": None,
    "{ @%p1 ret; trap; }": "traps",
    "{ setp.eq.s32 %p1, %r1, 0; @!%p1 bra $L; st.local.u32 [%rd1], 1; $L: ret; }": "empty",
    "{ bar.sync 0; { call.uni (r), vprintf, (a); } ret; }": "empty",
    "{ @%p1 trap; @%p2 st.u32 [%rd1], 1; ret; }": None,
    "{ @%p1 trap; { call.uni (r), compute, (a); } ret; }": None,
    "{ @%p1 trap; unheard.of %r1; ret; }": None,
    "{ bra.uni $L; $L: st.global.u32 [%rd1], 1; ret; }": None,
    "{ call.uni compute, (); ret; }": None,
    "{ red.global.add.u32 [%rd1], 1; ret; }": None,
}


@pytest.mark.parametrize("body", PTX_BODIES)
def test_ptx_as_compilers_and_people_write_it(machine, body):
    text = ptx("80", kernels={}) + b"// .entry k() { ret; }\n"
    text += f".visible .entry k(\n.param .u64 p\n)\n.maxntid 1, 1, 1\n{body}\n".encode()
    guarded = entry("compute_80", payload=text)
    machine.write("app", program(container_of(guarded, entry("sm_90", {"k": "works"}))))
    assert flaws_of(machine, "app", "A100").get("k") == PTX_BODIES[body]


def test_code_that_cannot_be_unpacked_is_reported(machine):
    unreadable = entry("sm_90", payload=bytes(9000))
    machine.write("app", program(container_of(entry("sm_80"), unreadable)))
    assert "kernels-unread" in machine.run("check", "-g", "A100", "-f", "json", "app").codes


def nested_pairs(depth):
    """The name of k<pair<P, P>>, where each P is such a pair again."""
    digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    numbers = (f"{digits[n // 36]}{digits[n % 36]}" for n in range(2, depth + 1))
    closings = "".join(f"S{number.lstrip('0')}_E" for number in numbers)
    return f"_ZN3ops1kI4pairI{'S1_I' * (depth - 1)}iiE{closings}EEvv"


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        (nested_pairs(20), "ops::k<...>"),
        (nested_pairs(40), "ops::k<...>"),
        ("k" * 5000, "k" * 300 + "..."),
        ("k\nerror: forged", "k\\x0aerror: forged"),
    ],
    ids=["20-deep", "40-deep", "long", "line-end"],
)
def test_a_name_is_short_and_on_one_line(machine, name, shown):
    entries = entry("sm_80", {name: "empty"}), entry("sm_90", {name: "works"}, source="a\nb.cu")
    machine.write("app", program(container_of(*entries)))
    assert flaws_of(machine, "app", "A100") == {shown: "empty"}
    lines = machine.run("check", "-g", "A100", "app").stdout.splitlines()
    assert not [line for line in lines if line.lstrip().startswith(("error: forged", "b.cu"))]


@pytest.mark.parametrize("record_first", [True, False])
def test_the_package_decides_the_depth_in_an_image(machine, record_first):
    library = program(container_of(entry("sm_80", GUARDED), entry("sm_90", WHOLE)))
    layers = [{}, {}]
    for name in ("mine", "theirs"):
        layers[0][f"{SITE}/{name}/_C.so"] = library
        layers[1][f"{SITE}/{name}-1.0.dist-info/RECORD"] = f"{name}/_C.so,,\n".encode()
    layers[1][f"{SITE}/mine-1.0.dist-info/direct_url.json"] = b'{"dir_info": {}}'
    machine.write("image.tar", docker_archive(*(layers[::-1] if record_first else layers)))
    files = machine.run("check", "-g", "A100", "-f", "json", "image.tar").json["files"]
    flawed = {
        file["path"].split("/")[-2]: len(file["groups"][0]["kernels"] or []) for file in files
    }
    assert flawed == {"mine": len(FLAWS), "theirs": 0}
