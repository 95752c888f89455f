"""Paths, folders and files as Windows has them."""

import io
import os
import tarfile
import zipfile

import pytest
from fatbins import container, container_of, entry, program
from wine import user_folder, windows_path

PLAN = ["--cuda", "13.0", "-f", "cudaarchs"]
FLEET = "version: 1\ngroups:\n  - name: {name}\n    gpu: {gpu}\n"
ZSTD = 0x8000


def inventory(gpu, name="train"):
    return FLEET.format(name=name, gpu=gpu)


def test_paths_and_arguments_beyond_ascii(machine):
    machine.write("Zoë 測試/艦隊 🚀.yaml", inventory("L4", name="訓練"))
    result = machine.run("explain", "-i", "Zoë 測試\\艦隊 🚀.yaml", "--cuda", "13.0")
    result.expect(0, "訓練", "sm_89")
    machine.run("-g", "T4", *PLAN, "-o", "Zoë 測試\\ß.txt").expect(0)
    assert (machine.work / "Zoë 測試/ß.txt").read_bytes() == b"75\n"


def test_paths_longer_than_260_characters(machine):
    deep = "/".join(["d" * 100] * 4)
    machine.write(f"{deep}/fleet.yaml", inventory("L4"))
    machine.write(f"{deep}/lib.so", program(container("sm_80")))
    machine.run("-i", f"{deep}/fleet.yaml", *PLAN, "-o", f"{deep}/flags.txt").expect(0)
    assert (machine.work / deep / "flags.txt").read_text() == "89\n"
    machine.run("check", "-g", "T4", "d" * 100).expect(1, "lib.so")


def test_an_output_file_is_replaced_whole_or_not_at_all(machine):
    flags = machine.write("out/flags.txt", "old")
    machine.run("-g", "no such GPU", *PLAN, "-o", "out\\flags.txt").expect(2)
    assert flags.read_text() == "old"
    machine.run("-g", "T4", *PLAN, "-o", "out\\flags.txt").expect(0)
    assert [path.read_text() for path in flags.parent.iterdir()] == ["75\n"]
    machine.run("-g", "T4", *PLAN, "-o", "absent\\flags.txt").expect(2, "No such file")
    machine.run("-g", "T4", *PLAN, "-o", "out").expect(2, "Is a directory")
    assert machine.run("-g", "T4", *PLAN, "-o", "NUL").expect(0).stdout == ""


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-8-sig"])
def test_an_inventory_as_windows_saves_it(machine, encoding):
    text = inventory("L4", name="🚀").replace("\n", "\r\n")
    result = machine.run("explain", "-i", "-", "--cuda", "13.0", stdin=text.encode(encoding))
    result.expect(0, "🚀", "sm_89")


def test_inventories_in_windows_own_folders(machine):
    machine.on_drive_c("ProgramData/gpuarch/gpuarch.yaml").write_text(inventory("T4"))
    assert machine.run(*PLAN).expect(0).out == "75"
    roaming = user_folder("AppData/Roaming/gpuarch/gpuarch.yaml")
    machine.on_drive_c(roaming).write_text(inventory("L4"))
    assert machine.run(*PLAN).expect(0).out == "89"


def test_the_cache_is_in_the_local_application_data(machine):
    cache = machine.on_drive_c(user_folder("AppData/Local/gpuarch"))
    del machine.env["GPUARCH_CACHE_DIR"]
    machine.add_toolkit()
    machine.run("-g", "H100").expect(0)
    assert list(cache.iterdir())
    machine.run("-g", "H100", FAKE_NVCC="crash", FAKE_NVRTC="crash").expect(0, "sm_90")


def test_wheels_and_compressed_kernels_need_no_dll(machine):
    library = program(container_of(entry("sm_80", packing=ZSTD)))
    with zipfile.ZipFile(machine.work / "demo.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        wheel.writestr("demo/small.so", library)
        wheel.writestr("demo/large.so", library + bytes(20 << 20))
    result = machine.run("check", "--kernels", "-g", "A100", "-f", "json", "demo.whl").expect(0)
    assert [file["targets"] for file in result.json["files"]] == [["sm_80"], ["sm_80"]]
    assert result.json["unread"] == []
    assert not list((machine.root / "tmp").iterdir())


def test_a_tar_file_needs_no_dll(machine):
    library = program(container("sm_80"))
    member = tarfile.TarInfo("lib/demo.so")
    member.size = len(library)
    with tarfile.open(machine.work / "demo.tar.xz", "w:xz") as archive:
        archive.addfile(member, io.BytesIO(library))
    machine.run("check", "-g", "A100", "demo.tar.xz").expect(0)
    machine.run("check", "-g", "T4", windows_path(machine.work / "demo.tar.xz")).expect(
        1, "demo.so"
    )


def test_slim_keeps_hard_links_linked(machine):
    first = machine.write("site/a.so", program("sm_75 sm_80 sm_90"))
    os.link(first, machine.work / "site/b.so")
    machine.run("slim", "-g", "A100", "--driver", "580", "site").expect(0)
    assert machine.held_by("site\\b.so") == "sm_80"
    assert first.samefile(machine.work / "site/b.so")
    assert sorted(os.listdir(first.parent)) == ["a.so", "b.so"]


def test_backslashes_and_letter_case_do_not_change_the_report(machine):
    site = "env/Lib/site-packages"
    machine.write(f"{site}/demo/kernels.pyd", program("sm_80"))
    machine.write(f"{site}/demo-1.0.dist-info/METADATA", "Name: demo\r\nVersion: 1.0\r\n")
    machine.write(f"{site}/demo-1.0.dist-info/RECORD", "demo/kernels.pyd,,\r\n")
    with_slashes = machine.run("check", "-g", "T4", f"{site}/demo/").expect(1, "demo 1.0")
    typed = "ENV\\lib\\Site-Packages\\Demo\\"
    assert machine.run("check", "-g", "T4", typed).expect(1).stdout == with_slashes.stdout


def test_a_last_backslash_names_a_folder(machine):
    machine.write("a.so", program("sm_75 sm_80"))
    machine.run("slim", "-g", "A100", "--driver", "580", "a.so", "-o", "new\\").expect(0)
    assert machine.held_by("new\\a.so") == "sm_80"


def test_wildcards_are_expanded_as_a_posix_shell_would(machine):
    machine.write("dist/one/a.dll", program("sm_80"))
    machine.write("dist/two/a.dll", program("sm_90"))
    machine.write("dist/two/b.pyd", program("sm_80"))

    def judged(word):
        result = machine.run("check", "-g", "A100", "-f", "json", word)
        return [file["path"] for file in result.json["files"]]

    assert judged("dist\\two\\*.PYD") == ["dist/two/b.pyd"]
    assert judged("DIST\\*\\?.dll") == ["dist/one/a.dll", "dist/two/a.dll"]
    assert judged("dist/*/b.pyd") == ["dist/two/b.pyd"]
    machine.run("check", "-g", "A100", "dist\\*.whl").expect(2, "dist/*.whl", "No such file")
