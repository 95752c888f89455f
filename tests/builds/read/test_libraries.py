"""`check` follows the libraries that a file needs. The system's loader is the oracle."""

import os
import re

import pytest
from fatbins import container
from images import Link, docker_archive
from machine import GPUARCH, program
from packages import pip_install
from scans import check, link, unread, verdicts, zipped
from windows_files import dll

SERVES = container("sm_90")
FAILS = container("sm_80")
RPATH = "-Wl,--disable-new-dtags,-rpath,"
RUNPATH = "-Wl,--enable-new-dtags,-rpath,"
# No toolkit has this version, so the machine's own cannot stand in.
RUNTIME = "libcudart.so.99"


def libraries_judged(machine, *arguments, **env):
    paths = verdicts(check(machine, *arguments, **env))
    return {os.path.realpath(machine.work / path) for path in paths if ".so" in path}


def libraries_loaded(machine, path, **env):
    listing = machine.call(program("ldd"), path, **env).stdout
    found = {
        os.path.realpath(machine.work / each)
        for each in re.findall(r"libk.so => (\S+) \(", listing)
    }
    return found


@pytest.mark.parametrize(
    ("app_flag", "middle_flag", "library_path", "chosen"),
    [
        (RPATH + "$ORIGIN/../one", None, "two", "one"),
        (RUNPATH + "$ORIGIN/../one", None, "two", "two"),
        (RUNPATH + "$ORIGIN/../one", None, "", None),
        (RPATH + "$ORIGIN/../one", RUNPATH + "${ORIGIN}/../two", "", "two"),
        (RPATH + "$ORIGIN/../one", RUNPATH + "/nowhere", "", None),
        (RPATH + "$ORIGIN/../one", RPATH + "/nowhere:$ORIGIN/../two", "", "two"),
        (None, RUNPATH + "$ORIGIN/../two", "one", "one"),
    ],
)
def test_the_order_is_the_loaders(machine, app_flag, middle_flag, library_path, chosen):
    inner = link(machine, "one/libk.so", code=FAILS, soname="libk.so")
    link(machine, "two/libk.so", code=SERVES, soname="libk.so")
    flags = [middle_flag] if middle_flag else []
    middle = link(machine, "mid/libmid.so", inner, soname="libmid.so", flags=flags)
    link(machine, "bin/app", middle, flags=[app_flag] if app_flag else [])
    (machine.work / "app").symlink_to("bin/app")
    env = {"LD_LIBRARY_PATH": f"mid:{library_path}"}
    expected = {str(machine.work / chosen / "libk.so")} if chosen else set()
    assert libraries_loaded(machine, "bin/app", **env) == expected
    assert libraries_judged(machine, "app", **env) == expected


def test_a_good_program_fails_with_its_library(machine):
    library = link(machine, "lib/libk.so", code=FAILS, soname="libk.so")
    for name in ("one", "two"):
        link(machine, f"bin/{name}", library, code=SERVES, flags=[RUNPATH + "$ORIGIN/../lib"])
    for operands in (["bin"], ["bin/one", "bin/two"], ["bin", "lib"], ["lib/libk.so", "."]):
        files = check(machine, *operands).expect(1).json["files"]
        assert sorted(os.path.basename(file["path"]) for file in files) == ["libk.so", "one", "two"]
    assert verdicts(check(machine, "--no-libraries", "bin/one").expect(0)) == {"bin/one": "native"}


def test_a_program_without_gpu_code_is_judged_by_its_libraries(machine):
    first = link(machine, "lib/liba.so", code=SERVES, soname="liba.so")
    second = link(machine, "lib/libb.so", first, soname="libb.so")
    first = link(machine, "lib/liba.so", second, code=SERVES, soname="liba.so")
    link(machine, "app", second, flags=[RPATH + "$ORIGIN/lib"])
    result = check(machine, "app").expect(0)
    assert list(verdicts(result).values()) == ["native"]
    assert "no-gpu-code" not in result.codes


def test_a_library_for_another_processor_is_passed_over(machine):
    library = link(machine, "own/libk.so", code=SERVES, soname="libk.so")
    other = link(machine, "other/libk.so", code=FAILS, soname="libk.so").read_bytes()
    machine.write("other/libk.so", other[:18] + b"\x15\0" + other[20:])
    link(machine, "app", library, flags=[RPATH + "$ORIGIN/other:$ORIGIN/own"])
    assert libraries_judged(machine, "app") == libraries_loaded(machine, "./app") == {str(library)}


def test_a_cuda_library_that_is_not_found(machine):
    needs = [link(machine, f"../away/{n}", soname=n) for n in (RUNTIME, "libcuda.so.1")]
    link(machine, "app", *needs, code=SERVES)
    result = check(machine, "app").expect(0, RUNTIME)
    assert result.codes.count("library-not-found") == 1
    assert "libcuda.so" not in result.said
    assert check(machine, "--strict", "app").status != 0
    check(machine, "--strict", "app", LD_LIBRARY_PATH="../away").expect(0)
    check(machine, "--strict", "--no-libraries", "app").expect(0)


def test_any_library_that_is_not_found_may_hold_the_kernels(machine):
    library = link(machine, "../away/libk.so", code=SERVES, soname="libk.so")
    link(machine, "bin/app", library, code=SERVES)
    check(machine, "bin/app").expect(0, "it needs libk.so")
    check(machine, "--strict", "bin/app").expect(1)
    check(machine, "--strict", "bin").expect(0, "not judged: libk.so")
    assert "library-not-found" not in check(machine, "bin/app", library).codes

    link(machine, "site-packages/p/_C.so", library, code=SERVES, soname="_C.so")
    check(machine, "--strict", "site-packages/p/_C.so").expect(0, "not judged: libk.so")
    assert "library-not-found" not in check(machine, "site-packages").codes


@pytest.mark.parametrize("library_path", ["/none;other", ":other", "/none::other", "/none:", ""])
def test_the_library_path_is_split_as_the_loader_does(machine, library_path):
    library = link(machine, "libk.so", code=FAILS, soname="libk.so")
    link(machine, "other/libk.so", code=SERVES, soname="libk.so")
    link(machine, "bin/app", library)
    started = machine.call(program("ldd"), "bin/app", LD_LIBRARY_PATH=library_path).stdout
    loaded = re.findall(r"(\S*libk.so) \(", started)
    assert len(loaded) == bool(library_path)
    expected = {str(machine.work / path) for path in loaded}
    assert libraries_judged(machine, "bin/app", LD_LIBRARY_PATH=library_path) == expected


def test_an_extension_may_count_on_its_environment(machine):
    runtime = link(machine, f"site/nvidia/{RUNTIME}", soname=RUNTIME)
    extension = link(machine, "site/p/_C.so", runtime, code=SERVES, soname="_C.so")
    machine.write("p.whl", zipped({"p/_C.so": extension.read_bytes()}))
    for name in ("site", "p.whl"):
        check(machine, "--strict", name).expect(0)
    assert "library-not-found" in check(machine, "site/p").codes
    link(machine, "site/app", runtime)
    assert "library-not-found" in check(machine, "site").codes


SETTINGS = {
    "etc/ld.so.conf": b"# folders\ninclude ld.so.conf.d/*.conf\n",
    "etc/ld.so.conf.d/cuda.conf": b"/opt/current/lib  # the toolkit\n",
    "opt/current": Link("/opt/cuda"),
}


def test_libraries_are_looked_for_inside_an_image(machine):
    runtime = link(machine, f"host/{RUNTIME}", code=FAILS, soname=RUNTIME)
    app = link(machine, "host/app", runtime, code=SERVES, flags=[RUNPATH + str(runtime.parent)])
    own = link(machine, "own.so", soname=RUNTIME).read_bytes()
    files = {"usr/bin/app": app.read_bytes(), f"opt/cuda/lib/{RUNTIME}": own}
    machine.env["LD_LIBRARY_PATH"] = str(runtime.parent)
    for layers, env, is_found in [
        ([files], [], False),
        ([files], ["LD_LIBRARY_PATH=/none:/opt/cuda/lib"], True),
        ([files, SETTINGS], [], True),
        ([files, SETTINGS, {"opt/.wh.cuda": b""}], [], False),
        ([files, {"usr/lib64": Link("../opt/cuda/lib")}], [], True),
    ]:
        image = machine.write("i.tar", docker_archive(*layers, env=env))
        result = check(machine, image.name).expect(0)
        assert ("library-not-found" not in result.codes) == is_found


def test_a_program_in_an_image_whose_library_was_left_behind(machine):
    library = link(machine, "host/libk.so", code=FAILS, soname="libk.so")
    app = link(machine, "host/app", library).read_bytes()
    plugin = link(machine, "host/plugin.so", library, soname="plugin.so").read_bytes()
    for contents, is_told in [(app, True), (plugin, False)]:
        machine.write("i.tar", docker_archive({"srv/a": contents, "k.fatbin": SERVES}))
        assert ("libk.so" in check(machine, "i.tar").expect(0).stdout) == is_told


def test_libraries_are_looked_for_inside_an_unpacked_root(machine):
    library = link(machine, "host/libk.so", code=FAILS, soname="libk.so")
    link(machine, "root/usr/bin/app", library, flags=[RUNPATH + str(library.parent)])
    link(machine, "root/opt/k/libk.so", code=SERVES, soname="libk.so")
    machine.write("root/etc/os-release", "")
    machine.write("root/etc/ld.so.conf", "/opt/k\n")
    machine.call(program("ldconfig"), "-r", "root").expect(0)
    machine.write("root/etc/ld.so.conf", "")
    for name in ("root", "root/usr/bin", "root/usr/bin/app"):
        assert verdicts(check(machine, name).expect(0)) == {"root/opt/k/libk.so": "native"}


def test_a_private_file_of_a_root_is_unread(machine):
    link(machine, "root/usr/bin/app", code=SERVES)
    machine.write("root/usr/private", "text").chmod(0)
    command = [GPUARCH, "check", "--gpu", "H100", "--format", "json"]
    if os.geteuid() == 0:
        command[:0] = [program("setpriv"), "--bounding-set=-dac_override,-dac_read_search"]
    assert unread(machine.call(*command, "root").expect(0)) == ["root/usr/private"]
    machine.call(*command, "root/usr").expect(2, "Permission denied")


@pytest.mark.parametrize(
    ("needy", "folders", "taken"),
    [
        ("a.dll", "app Windows/System32 Windows bin", "app"),
        ("a.dll", "Windows/System32 Windows bin", "Windows/System32"),
        ("a.dll", "Windows bin", "Windows"),
        ("a.dll", "bin", "bin"),
        ("a.pyd", "Windows/System32 bin", "Windows/System32"),
        ("a.pyd", "Windows bin", None),
    ],
)
def test_the_order_in_which_a_dll_is_looked_for(machine, needy, folders, taken):
    name = "cublas64_13.dll"
    machine.write(f"app/{needy}", dll({".nv_fatb": SERVES}, [name]))
    for folder in folders.split():
        machine.write(f"{folder}/{name}", dll({".nv_fatb": SERVES}))
    path = f"{machine.work}/bin:{machine.env['PATH']}"
    result = check(machine, f"app/{needy}", PATH=path, SystemRoot=str(machine.work / "Windows"))
    _, *needed = verdicts(result.expect(0))
    assert needed == ([str(machine.work / taken / name)] if taken else [])
    assert ("os.add_dll_directory" in result.stdout) == (not taken)


@pytest.mark.parametrize("runpath", [":$ORIGIN/../two", "/nowhere::$ORIGIN/../two"])
def test_an_empty_entry_of_a_runpath_is_the_current_folder(machine, runpath):
    here = link(machine, "libk.so", code=FAILS, soname="libk.so")
    link(machine, "two/libk.so", code=SERVES, soname="libk.so")
    link(machine, "bin/app", here, flags=[RUNPATH + runpath])
    assert "two" not in machine.call(program("ldd"), "bin/app").stdout
    assert libraries_judged(machine, "bin/app") == {str(here)}


def test_a_program_in_no_package_counts_as_the_one_that_needs_a_library(machine):
    library = link(machine, "host/libk.so", code=FAILS, soname="libk.so")
    flags = [RUNPATH + str(library.parent)]
    tool = link(machine, "tool", library, flags=flags)
    pip_install(machine, "p", "1.0", {"p/tool": tool.read_bytes()})
    (file,) = check(machine, "venv", "tool").expect(1).json["files"]
    assert file["needed_by"] == "tool"
