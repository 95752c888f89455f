"""Windows files, clang's objects, and the entries that only newer drivers read."""

import struct

import pytest
from fatbins import (
    LZ4,
    ZSTD,
    archive,
    concatenated,
    container,
    container_of,
    cubin,
    elf,
    entry,
    offloading,
    program,
    ptx,
)
from machine import FIXTURES
from windows_files import BASE, PAGE, big_object, coff_object, dll, wrapper

BINARIES = FIXTURES / "binaries"
GOOD = container("sm_80 sm_90")
OLD = container("sm_80")


def check(machine, path, *options, gpu="H100", driver="580"):
    stated = ["--driver", driver] if driver else []
    return machine.run("check", "-g", gpu, *stated, "-f", "json", *options, path)


def group(result):
    (file,) = result.json["files"]
    return file["groups"][0]


def device_linked(version):
    """Its cubin is for 8.0 alone, and its PTX is among the pieces."""
    sections = {".nv_fatbin": OLD, "__nv_relfatbin": container("sm_80 compute_80")}
    return dll({**sections, ".nvFatBinSegment": bytes(8) + wrapper(version, BASE + PAGE)})


FILES = {
    "good.dll": (dll({".text": b"code", ".nv_fatbin": GOOD + bytes(8) + GOOD}), "native"),
    "old.pyd": (dll({".nv_fatbin": OLD}), "fails"),
    "mixed.exe": (dll({".nv_fatbin": GOOD + OLD}), "partial"),
    "no-ending": (dll({".nv_fatbin": OLD}), "fails"),
    "linked.dll": (device_linked(2), "jit"),
    "not-linked.dll": (device_linked(1), "partial"),
    "in-data.dll": (dll({".data": b"xyz" + OLD}), "fails"),
    "a.obj": (coff_object({".nv_fatbin": GOOD}), "native"),
    "big.obj": (big_object({"__nv_relfatbin": OLD}), "fails"),
    "a.lib": (
        archive(coff_object({".nv_fatbin": GOOD}), big_object({".nv_fatbin": OLD})),
        "partial",
    ),
    "clang.o": (offloading(cubin(80), cubin(90)), "native"),
    "clang-version-2.o": (offloading(cubin(80), version=2), "fails"),
    "two-sources.o": (offloading(cubin(80), cubin(90), cubin(80)), "partial"),
    "one-is-for-amd.o": (offloading(elf({}, machine=224), cubin(90)), "native"),
    "only-one-target-has-kernels": (
        program("sm_90", container_of(entry("sm_75", {}), entry("sm_80"))),
        "partial",
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_verdict(machine, name):
    contents, verdict = FILES[name]
    machine.write(name, contents)
    result = check(machine, name).expect(int(verdict in ("fails", "partial")))
    assert group(result)["verdict"] == verdict


def test_a_dll_counts_in_a_folder_beside_a_good_file(machine):
    machine.write("site/good.so", program("sm_90"))
    machine.write("site/old.dll", dll({".nv_fatbin": OLD}))
    check(machine, "site").expect(1, "old.dll")


DAMAGED = {
    "cut.dll": dll({".nv_fatbin": GOOD})[:1100],
    "table.dll": dll({".nv_fatbin": GOOD})[:340],
    "cut.obj": coff_object({".nv_fatbin": GOOD})[:200],
    "image.o": offloading(cubin(80)[:100]),
    "future.o": offloading(cubin(90), version=9),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_damage(machine, name):
    machine.write(name, DAMAGED[name])
    check(machine, name).expect(2, "damaged at offset")


def test_data_that_only_starts_like_a_windows_file_is_not_damaged(machine):
    machine.write("site/good.so", program("sm_90"))
    machine.write("site/names.txt", "MZ is the code of Mozambique\n" * 9)
    machine.write("site/weights.bin", b"\x64\x86\xff\xff" + bytes(99))
    check(machine, "site").expect(0)


def test_only_sections_that_may_hold_code_must_lie_in_the_file(machine):
    def with_row(index, kind):
        contents = bytearray(program("sm_90"))
        row = struct.unpack_from("<Q", contents, 40)[0] + 64 * index
        struct.pack_into("<IQQQQ", contents, row + 4, kind, 2, 0, 1 << 30, 208)
        return bytes(contents)

    machine.write("patched", with_row(0, 6))  # as patchelf leaves some Go programs
    machine.write("code-outside", with_row(1, 1))
    machine.write("names-outside", with_row(2, 3))
    check(machine, "patched").expect(0)
    check(machine, "code-outside").expect(2, "lies outside the file")
    check(machine, "names-outside").expect(2, "names are missing")


def test_an_object_that_clang_made(machine):
    assert machine.held_by(BINARIES / "clang-rdc.o") == "sm_80 sm_90a"
    assert group(check(machine, BINARIES / "clang-rdc.o", gpu="T4"))["verdict"] == "fails"


def test_clangs_bitcode_is_no_pass(machine):
    machine.write("lto.o", offloading(b"BC\xc0\xde", kind=2))
    check(machine, "lto.o").expect(1, "only intermediate code")


def test_zstd_needs_driver_550(machine):
    machine.write("zstd.so", program(container_of(entry("sm_90", packing=ZSTD))))
    machine.write("lz4.so", program(container_of(entry("sm_90", packing=LZ4))))
    check(machine, "zstd.so", driver="550.54.14").expect(0)
    check(machine, "lz4.so", driver="535").expect(0)
    result = check(machine, "zstd.so", driver="535")
    result.expect(1, "zstd", "device kernel image is invalid", "driver 550.54.14 or newer")
    check(machine, "zstd.so", driver=None).expect(0, "assumed driver 550.54.14 or newer")


def test_an_old_driver_does_not_go_back_on_zstd(machine):
    machine.write("a.so", program(container_of(entry("sm_90", packing=ZSTD), entry("compute_80"))))
    assert group(check(machine, "a.so", driver="535"))["verdict"] == "fails"


def test_concatenated_cubins_need_driver_615(machine):
    path = BINARIES / "concatenated.fatbin"
    assert machine.held_by(path) == "sm_80 sm_90 sm_100 sm_120"
    check(machine, path).expect(1, "(209)", "driver 615 or newer", "without --concat")
    assert group(check(machine, path, driver="615").expect(0))["verdict"] == "native"
    check(machine, path, driver=None).expect(0, "assumed driver 615 or newer")
    check(machine, path, gpu="T4", driver="615").expect(1, "for newer GPUs")


def test_an_old_driver_passes_over_concatenated_cubins(machine):
    cubins = concatenated(entry("sm_80"), entry("sm_90", source="a.cu"))
    machine.write("a.fatbin", container_of(cubins, entry("compute_80")))
    result = check(machine, "a.fatbin").expect(0, "sm_90 is in a concatenated entry")
    assert group(result)["verdict"] == "jit"
    assert group(check(machine, "a.fatbin", driver="615"))["verdict"] == "native"


def test_tile_ir_needs_a_driver_of_its_own_version(machine):
    path = BINARIES / "tile.fatbin"
    assert group(check(machine, path, gpu="A100"))["verdict"] == "native"
    check(machine, path, driver="615").expect(1, "Tile IR", "driver 620 or newer")
    assert group(check(machine, path, driver="620").expect(0))["verdict"] == "jit"


def test_the_tile_container_counts_only_when_it_has_kernels(machine):
    machine.write("with.so", program("sm_90", (BINARIES / "tile.fatbin").read_bytes()))
    machine.write("without.so", program("sm_90", (BINARIES / "no-tiles.fatbin").read_bytes()))
    assert group(check(machine, "with.so"))["verdict"] == "partial"
    assert group(check(machine, "without.so"))["verdict"] == "native"


def with_one_member_too_many():
    listed = bytearray(concatenated(entry("sm_80"), entry("sm_90")))
    listed[64] += 1
    return container_of(bytes(listed))


@pytest.mark.parametrize(
    ("containers", "verdict"),
    [
        (["unknown_90"], "fails"),
        (["sm_90", "unknown_90"], "partial"),
        (["sm_80 unknown_90"], "fails"),
        (["sm_90 unknown_90"], "native"),
        ([with_one_member_too_many()], "fails"),
    ],
    ids=["alone", "beside-code", "with-other-code", "with-its-code", "odd-list"],
)
def test_an_unknown_entry_is_reported_and_serves_no_gpu(machine, containers, verdict):
    machine.write("a.so", program(*containers))
    result = check(machine, "a.so", driver="620")
    assert group(result)["verdict"] == verdict
    assert "unknown-entry" in result.codes


def test_a_windows_driver_reads_the_ptx_of_its_own_release(machine):
    machine.write("a.dll", dll({".nv_fatbin": container("compute_80", ptx_version="7.8")}))
    check(machine, "a.dll", gpu="A100", driver="520.06").expect(0)
    check(machine, "a.dll", gpu="A100", driver="517.48").expect(1, "too new")


def test_cubins_that_nvidia_does_not_promise(machine):
    machine.write("sm_88.so", program("sm_88"))
    result = check(machine, "sm_88.so", gpu="L4").expect(1, "does not promise")
    assert "Tegra" not in result.said

    machine.write("sm_80.so", program("sm_80"))
    check(machine, "sm_80.so", gpu="8.7", driver=None).expect(1, "before CUDA 13.2")
    machine.write("orin.yaml", 'version: 1\ngroups:\n  - {name: orin, cc: "8.7", cuda: "13.2"}\n')
    new_stack = ["check", "-i", "orin.yaml", "-f", "json", "sm_80.so"]
    assert "orin-assumed" in machine.run(*new_stack).expect(0).codes
    machine.run(*new_stack, "--strict").expect(1)


@pytest.mark.parametrize(
    ("data", "verdict"),
    [
        (cubin(90), "native"),
        (ptx("90") + b"\0", "jit"),
        (ptx("100") + b"a text of Rust's" + ptx("90"), "jit"),
        (cubin(100) + cubin(90), "native"),
        (container("sm_90"), "native"),
    ],
    ids=["cubin", "ptx", "ptx-back-to-back", "cubins", "container"],
)
def test_code_that_a_program_holds_as_plain_data(machine, data, verdict):
    def check(gpu, path):
        return machine.run("check", "-g", gpu, "--driver", "580", path)

    data = bytes(2045) + data + b"more"
    machine.write("app", elf({".rodata": data}))
    check("H100", "app").expect(0, f"app {verdict}")
    check("A100", "app").expect(1, "app fails")
    machine.write("both", elf({".nv_fatbin": container("sm_80 sm_90"), ".rodata": data}))
    check("A100", "both").expect(1, "both partial")


def test_data_that_only_looks_like_code(machine):
    texts = [b".version %d.%d\n.target sm_%d\n.entry k", ptx("90", kernels={}), b".entry k"]
    data = b"\0".join([*texts, cubin(90, kernel=False), cubin(90)[:100], elf({".text": b"host"})])
    machine.write("app", elf({".rodata": data}))
    machine.run("check", "-g", "H100", "app").expect(1, "found no GPU code")


@pytest.mark.parametrize("options", [[], ["--kernels"]])
def test_the_drivers_own_cubins_are_not_judged(machine, options):
    machine.write("site/libcuda.so.595.45.04", elf({".rodata": cubin(90)}))
    machine.write("site/app", elf({".nv_fatbin": container("sm_80")}))
    machine.run("check", "-g", "A100", *options, "site").expect(0)
