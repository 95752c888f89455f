"""How `slim` treats files on a disk and in wheels: nothing is lost."""

import gzip
import io
import os
import stat
import zipfile

import pytest
from fatbins import container_of, entry, program
from images import oci_files, tar, write_files
from slimming import assert_only_dropped, held, large_container, record_line

LIBRARY = program(large_container("sm_75 sm_80 sm_90 sm_100"))
SLIM = ["slim", "-g", "H100", "--driver", "580"]
SITE = "venv/lib/python3.12/site-packages"


def test_mode_owner_and_attributes_stay_and_zeros_become_holes(machine):
    path = machine.write("a.so", LIBRARY)
    if os.geteuid() == 0:
        os.chown(path, 12, 34)
    os.setxattr(path, "user.origin", b"a test")
    path.chmod(0o2551)
    before = path.stat()
    machine.run(*SLIM, "a.so").expect(0)
    after = path.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (
        before.st_mode,
        before.st_uid,
        before.st_gid,
    )
    assert os.getxattr(path, "user.origin") == b"a test"
    assert after.st_size == before.st_size
    assert after.st_blocks < before.st_blocks * 0.6


def test_links_inside_stay_linked_and_those_outside_keep_the_old_content(machine):
    cached = machine.write("cache/a.so", LIBRARY)
    elsewhere = machine.write("elsewhere/b.so", LIBRARY)
    site = machine.write("site/readme", "text").parent
    for name in ("a.so", "a.so.1"):
        os.link(cached, site / name)
    (site / "alias.so").symlink_to("a.so")
    (site / "b.so").symlink_to(elsewhere)
    machine.run(*SLIM, "site", "site/a.so").expect(0, "keep the old content", "not slimmed")
    assert (cached.read_bytes(), elsewhere.read_bytes()) == (LIBRARY, LIBRARY)
    assert (site / "a.so").samefile(site / "a.so.1")
    assert (site / "alias.so").is_symlink()
    assert held((site / "alias.so").read_bytes()) == ["sm_90"]

    machine.run(*SLIM, elsewhere).expect(0)
    assert (site / "b.so").is_symlink()
    assert held(elsewhere.read_bytes()) == ["sm_90"]


@pytest.mark.parametrize("words", ["rootfs/folder", "rootfs/link.so", "rootfs/link.so -o copy.so"])
def test_a_link_in_a_root_never_leads_to_this_machines_file(machine, words):
    outer = machine.write("outer/a.so", program("sm_75 sm_90 sm_120"))
    before = outer.read_bytes()
    inner = machine.write(f"rootfs/{outer}", LIBRARY)
    (machine.work / "rootfs/folder").symlink_to(outer.parent)
    (machine.work / "rootfs/link.so").symlink_to(outer)
    machine.run(*SLIM, *words.split()).expect(0, "1 of 1")
    slimmed = machine.work / "copy.so" if "-o" in words.split() else inner
    assert_only_dropped(LIBRARY, slimmed.read_bytes())
    assert (held(slimmed.read_bytes()), outer.read_bytes()) == (["sm_90"], before)


def test_a_program_that_has_it_open_keeps_the_old_one(machine):
    with machine.write("a.so", LIBRARY).open("rb") as running:
        machine.run(*SLIM, "a.so").expect(0)
        assert running.read() == LIBRARY


def test_a_write_that_fails_leaves_the_old_one_and_nothing_else(machine):
    path = machine.write("site/a.so", LIBRARY)
    machine.shell(f"ulimit -f 8; gpuarch {' '.join(SLIM)} site").expect(3, "left as it is")
    assert path.read_bytes() == LIBRARY
    assert os.listdir(path.parent) == ["a.so"]


def test_a_dry_run_prints_the_same_table_and_a_second_run_changes_nothing(machine):
    path = machine.write("site/a.so", LIBRARY)
    foreseen = machine.run(*SLIM, "--dry-run", "site").expect(0, "dry run", "COPY --from")
    assert path.read_bytes() == LIBRARY
    done = machine.run(*SLIM, "site").expect(0, "1 of 1")
    assert foreseen.stdout.split("\n\n")[:2] == done.stdout.split("\n\n")[:2]
    after = path.stat()
    machine.run(*SLIM, "site").expect(0, "No GPU code was dropped")
    assert (path.stat().st_ino, path.stat().st_mtime_ns) == (after.st_ino, after.st_mtime_ns)


def record_of(files):
    lines = [record_line(name, contents) for name, contents in files.items()]
    return "".join(lines) + "demo-1.0.dist-info/RECORD,,\r\n"


def test_an_installed_packages_record_follows(machine):
    names = [
        "demo/a.so",
        "demo/a.so.txt",
        "demo/a,b.so",
        "./demo/c.so",
        "../../../bin/tool",
        "../../libdemo.so",
    ]
    files = {name: b"text" if name.endswith(".txt") else LIBRARY for name in names}
    record = machine.write(f"{SITE}/demo-1.0.dist-info/RECORD", record_of(files))
    record.chmod(0o444)
    paths = {name: machine.write(os.path.normpath(f"{SITE}/{name}"), files[name]) for name in names}
    machine.run(*SLIM, "venv").expect(0, "demo 1.0 5 of 5")
    slimmed = {name: path.read_bytes() for name, path in paths.items()}
    assert record.read_bytes().decode() == record_of(slimmed) != record_of(files)
    assert stat.S_IMODE(record.stat().st_mode) == 0o444


@pytest.mark.parametrize("env", [{}, {"GPUARCH_SELF": "/missing"}], ids=["at-once", "in-turn"])
def test_large_packages_get_the_same_whether_or_not_they_go_side_by_side(machine, env):
    bulk = entry("sm_100", payload=bytes(17 << 20))
    library = program(
        container_of(*map(entry, ["sm_80", "compute_80", "sm_90", "compute_90"]), bulk)
    )
    for name in ("one", "two"):
        machine.write(f"{SITE}/{name}/a.so", library)
        machine.write(f"{SITE}/{name}-1.0.dist-info/RECORD", record_line(f"{name}/a.so", library))
    foreseen = machine.run(*SLIM, "--ptx", "8.0", "-f", "json", "--dry-run", "venv").json
    done = machine.run(*SLIM, "--ptx", "8.0", "-f", "json", "venv", **env).expect(0).json
    assert done["files"] == foreseen["files"]
    for name in ("one", "two"):
        slimmed = (machine.work / SITE / name / "a.so").read_bytes()
        assert held(slimmed) == ["compute_80 sm_90"]
        record = machine.work / SITE / f"{name}-1.0.dist-info/RECORD"
        assert record.read_bytes().decode() == record_line(f"{name}/a.so", slimmed)


class Pipe(io.BytesIO):
    """A ZIP writer that cannot seek puts a descriptor after each member."""

    def seek(self, *_):
        raise OSError


def wheel(files, stream=None, method=zipfile.ZIP_DEFLATED):
    stream = stream or io.BytesIO()
    with zipfile.ZipFile(stream, "w") as packed:
        for name, contents in {"demo-1.0.dist-info/RECORD": record_of(files), **files}.items():
            member = zipfile.ZipInfo(name, (2020, 1, 2, 3, 4, 6))
            member.external_attr = 0o100755 << 16
            packed.writestr(member, contents, method)
    return stream.getvalue()


def unpacked(path):
    with zipfile.ZipFile(path) as packed:
        facts = {(each.date_time, each.external_attr >> 16) for each in packed.infolist()}
        assert facts == {((2020, 1, 2, 3, 4, 6), 0o100755)}
        return {name: packed.read(name) for name in packed.namelist()}


@pytest.mark.parametrize(
    ("others", "options"),
    [
        (1, {}),
        (1, {"stream": Pipe()}),
        (1, {"method": zipfile.ZIP_STORED}),
        (1, {"method": zipfile.ZIP_BZIP2}),
        (66000, {}),
    ],
    ids=["deflated", "streamed", "stored", "bzip2", "zip64"],
)
def test_a_wheel_is_slimmed_to_a_copy(machine, others, options):
    files = {"demo/é.so": LIBRARY, **{f"demo/{n}.py": b"pass" for n in range(others)}}
    original = machine.write("demo-1.0.whl", wheel(files, **options))
    before = original.read_bytes()
    machine.run(*SLIM, "demo-1.0.whl", "-o", "out").expect(0, "1 of 1")
    assert original.read_bytes() == before
    after = unpacked(machine.work / "out/demo-1.0.whl")
    assert after.pop("demo-1.0.dist-info/RECORD").decode() == record_of(after)
    assert held(after.pop("demo/é.so")) == ["sm_90"]
    assert list(after.values()) == [b"pass"] * others
    machine.run("check", "-g", "A100", "out").expect(1, "slimmed")


def test_a_fat_binary_in_a_wheel_gets_its_new_size(machine):
    machine.write("a.whl", wheel({"demo/a.fatbin": large_container("sm_80 sm_90")}))
    machine.run(*SLIM, "a.whl", "-o", "b.whl").expect(0, "1 of 1")
    copy = unpacked(machine.work / "b.whl")
    assert copy.pop("demo-1.0.dist-info/RECORD").decode() == record_of(copy)


def test_only_the_outer_record_follows_a_bundled_package(machine):
    files = {
        "demo/v/a.so": LIBRARY,
        "demo/v-1.dist-info/RECORD": record_line("v/a.so", LIBRARY).encode(),
    }
    machine.write("a.whl", wheel(files))
    machine.run(*SLIM, "a.whl", "-o", "b.whl").expect(0, "1 of 1")
    zipfile.ZipFile(machine.work / "a.whl").extractall(machine.work / SITE)
    machine.run(*SLIM, SITE).expect(0, "1 of 1")
    copy = unpacked(machine.work / "b.whl")
    assert copy == {name: (machine.work / SITE / name).read_bytes() for name in copy}
    assert copy.pop("demo-1.0.dist-info/RECORD").decode() == record_of(copy)


def test_a_wheel_that_fails_the_fleet_gives_no_copy(machine):
    machine.write("a.whl", wheel({"demo/a.so": LIBRARY}))
    machine.run("slim", "-g", "V100", "a.whl", "-o", "b.whl").expect(1, "not served")
    assert not (machine.work / "b.whl").exists()


def test_a_signed_wheel_is_copied_whole(machine):
    files = {"demo/a.so": LIBRARY, "demo-1.0.dist-info/RECORD.jws": b"{}"}
    original = machine.write("a.whl", wheel(files))
    machine.run(*SLIM, "a.whl", "-o", "b.whl").expect(0, "signature")
    assert unpacked(machine.work / "b.whl") == unpacked(original)


def test_a_library_may_go_to_a_copy_too(machine):
    original = machine.write("a.so", LIBRARY, executable=True)
    machine.run(*SLIM, "a.so", "-o", "b.so", "--dry-run").expect(0)
    copy = machine.work / "b.so"
    assert not copy.exists()
    machine.run(*SLIM, "a.so", "-o", "b.so").expect(0)
    assert (original.read_bytes(), held(copy.read_bytes())) == (LIBRARY, ["sm_90"])
    assert os.access(copy, os.X_OK)


@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        ("", "needs a file or a folder"),
        ("-", "standard input"),
        ("site/a.whl", "add -o"),
        ("site/a.whl -o site", "which is also read"),
        ("site/a.whl -o a.tar", "-o cannot write"),
        ("site/a.whl -o /dev/null", "-o cannot write"),
        ("site -o copy", "is a folder"),
        ("site/a.whl a.tar -o layout/index.json", "-o cannot write"),
        ("a.tar", "does not write into images and packages"),
        ("a.tar -o copy", "does not write into images and packages"),
        ("layout", "does not write into images and packages"),
        ("a.so.gz", "does not write into images and packages"),
    ],
)
def test_what_cannot_be_done_is_refused(machine, words, phrase):
    machine.write("site/a.whl", wheel({"demo/a.so": LIBRARY}))
    machine.write("a.tar", tar({"a.so": LIBRARY}))
    machine.write("a.so.gz", gzip.compress(LIBRARY))
    write_files(machine, "layout", oci_files(tar({"a.so": LIBRARY})))
    machine.run(*SLIM, *words.split()).expect(2, phrase)
    assert not (machine.work / "copy").exists()


def test_what_is_packed_in_a_folder_is_pointed_out(machine):
    machine.write("site/a.so.gz", gzip.compress(LIBRARY))
    machine.write("site/a.whl", wheel({"demo/a.so": LIBRARY}))
    machine.run(*SLIM, "site").expect(0, "not slimmed", "site/a.whl", "site/a.so.gz")
