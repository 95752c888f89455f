"""What `exec` judges and says, with commands that only copy made-up binaries."""

import io
import json
import zipfile

import fatbins
import pytest
from machine import program

FLEET = ["-g", "A100,H100", "--driver", "580"]
LISTS = {
    "good": ["sm_80 sm_90 compute_90"],
    "hopper": ["sm_90 compute_90"],
    "ampere": ["sm_80 compute_80"],
    "wide": ["sm_75 sm_80 sm_86 sm_90 compute_90"],
    "mixed": ["sm_80 sm_90 compute_90", "sm_90 compute_90"],
    "special": ["sm_90a"],
    "picking": ["sm_80 sm_90 compute_90", "sm_90a"],
}


@pytest.fixture(autouse=True)
def stock(machine):
    """Binaries outside the working folder, which a command reads as $good, $hopper and so on."""
    machine.add_toolkit()
    for name in ("make", "mkdir", "cp", "mv"):
        (machine.root / "bin" / name).symlink_to(program(name))
    for name, containers in LISTS.items():
        machine.env[name] = str(machine.write(f"../stock/{name}", fatbins.program(*containers)))


def build(machine, script, *options, **env):
    return machine.run("exec", *FLEET, *options, "--", "sh", "-ec", script, **env)


def put(machine, path, kind):
    return machine.write(path, fatbins.program(*LISTS[kind]))


def test_a_build_that_follows_the_plan(machine):
    result = build(machine, "cp $good app", "--strict").expect(0)
    assert result.stdout == ""
    assert result.stderr.splitlines() == [
        "gpuarch: judged 1 new file (app)",
        "gpuarch:   A100 (8.0): native",
        "gpuarch:   H100 (9.0): native",
        "gpuarch: the build followed the plan",
    ]
    assert build(machine, "cp $good app", "-q").expect(0).said == ""
    assert not list((machine.root / "tmp").iterdir())


def test_a_group_that_can_run_nothing_fails_the_build(machine):
    result = build(machine, "cp $hopper app", "-q")
    result.expect(1, "error: app: A100", "ignored the plan", "missing: sm_80", "--for", "--force")
    build(machine, "cp $hopper app", "--allow-uncovered").expect(0, "warning: app: A100")
    assert "judged" not in build(machine, "cp $hopper app", "--no-check").expect(0).said


@pytest.mark.parametrize(
    ("script", "line"),
    [
        ("cp $ampere app", "H100 (9.0): jit"),
        ("cp $mixed app", "A100 (8.0): partial"),
        ("cp $good app; cp $hopper libx.so.1", "A100 (8.0): fails in 1 of 2"),
        ("cp $good app; cp $hopper unlinked.o", "A100 (8.0): fails in 1 of 2"),
    ],
)
def test_lesser_trouble_fails_only_under_strict(machine, script, line):
    build(machine, script).expect(0, line, "warning")
    build(machine, script, "--strict").expect(1)


def test_surplus_is_said_but_is_no_failure(machine):
    build(machine, "cp $wide app", "--strict").expect(0, "ignored the plan", "surplus: sm_75 sm_86")


def test_an_object_is_judged_as_part_of_what_it_is_linked_into(machine):
    script = "cp $special fast.o; cp $good plain.o; cp $picking app"
    result = build(machine, script).expect(0, "1 new file (app) and 2 linked objects")
    result.expect(0, "A100 (8.0): native", "warning: app:", "only where they fit")
    build(machine, "cp $special fast.o").expect(1, "A100")


def test_a_required_feature_must_be_in_what_was_built(machine):
    command = ["exec", "-g", "H100", "--require", "wgmma", "sh", "-c"]
    machine.run(*command, "cp $hopper app").expect(1, "wgmma", "missing: sm_90a")
    machine.run(*command, "cp $special app").expect(0, "H100 (9.0): native")


def test_cubins_for_one_gpu_each_are_alternatives(machine):
    for number in (80, 90):
        machine.write(f"../stock/{number}", fatbins.cubin(number))
    one = "cat ../stock/90 > k90.cubin"
    build(machine, one).expect(1, "A100")
    build(machine, f"{one}; cat ../stock/80 > k80.cubin", "--strict").expect(0)


def test_modules_for_one_gpu_each_are_alternatives_where_the_project_says_so(machine):
    machine.write("setup.py", "TCNN_CUDA_ARCHITECTURES")
    one = "cp $hopper _90_C.so"
    build(machine, one).expect(1, "A100 (8.0): fails")
    result = build(machine, f"{one}; cp $ampere _80_C.so", "--strict")
    result.expect(0, "with 1 alternative", "followed the plan")


def test_a_failed_command_is_not_judged(machine):
    assert "judged" not in build(machine, "cp $hopper app; exit 5").expect(5).said
    assert not list((machine.root / "tmp").iterdir())


def test_files_of_others_are_left_out(machine):
    put(machine, "old/app", "hopper")
    build(machine, "true", "--strict").expect(0, "note: found no GPU code", "--built")
    script = (
        "mkdir -p b/_deps/x-src b/CMakeFiles/3.25/CompilerIdCUDA env/conda-meta env/lib;"
        "cp $hopper b/_deps/x-src/libx.so; cp $hopper b/CMakeFiles/3.25/CompilerIdCUDA/a.out;"
        "cp $hopper env/lib/libx.so; cp $hopper libcudnn_cnn.so.9; cp $good app"
    )
    machine.write("build.sh", script)
    result = build(machine, "sh -e build.sh", "--strict")
    result.expect(0, "judged 1 new file (app)", "did not judge libcudnn_cnn.so.9")


def test_built_names_what_cannot_be_found(machine):
    put(machine, "../elsewhere/app", "hopper")
    build(machine, "true", "--built", "../elsewhere").expect(1, "elsewhere/app")
    build(machine, "true", "--built", "missing").expect(2, "missing")
    machine.write("notes.txt", "text")
    build(machine, "cp $good app", "--built=notes.txt", "--strict").expect(1, "led to no GPU code")
    build(machine, "cp $good app", "--built", "app").expect(0, "judged 1 new file (app)")


@pytest.mark.parametrize(
    "command",
    [
        "sh i.sh --prefix=../far",
        "sh i.sh --prefix ../far",
        "sh i.sh -DCMAKE_INSTALL_PREFIX:PATH=../far",
        "DESTDIR=$HOME/../far sh i.sh",
        "cd ../far && sh ../work/i.sh",
        "sh i.sh; echo $HOME/../far/lib/libx.so | sed '' > $manifest",
    ],
)
def test_an_install_outside_the_folder(machine, command):
    put(machine, "../far/lib/libother.so", "good")
    machine.write("i.sh", f"cp -p $hopper {machine.root}/far/lib/libx.so")
    build(machine, command, manifest="install_manifest.txt").expect(1, "far/lib/libx.so")


def test_a_file_that_is_written_over_or_moved_in(machine):
    put(machine, "deep/libx.so", "good")
    machine.write("over.sh", "cat $hopper > deep/libx.so")
    build(machine, "sh over.sh").expect(1, "deep/libx.so")
    machine.write("move.sh", "mv $hopper deep/solver.gnu.ex")
    (machine.root / "stock/hopper").chmod(0o755)
    build(machine, "sh move.sh").expect(1, "deep/solver.gnu.ex")


MAKEFILE = """NAMES := app \\
  tool
OUT ?= bin
all: $(NAMES:%=$(OUT)/%) vendor/libx.so
$(OUT)/app $(OUT)/tool other:
\tcp $$good $@
help:
\t@true
"""


def test_up_to_date_outputs_of_make(machine):
    machine.write("Makefile", MAKEFILE)
    for path in ("bin/app", "vendor/libx.so", "other"):
        put(machine, path, "hopper")
    build(machine, "make").expect(0, "1 new file (bin/tool) and 1 unchanged file (bin/app)")
    build(machine, "make other").expect(1, "error: other:", "earlier run", "clean folder")
    build(machine, "make help", "--strict").expect(0, "nothing was judged")
    (machine.work / "new").mkdir()
    build(machine, "make OUT=new", "--strict").expect(0, "2 new files")


def test_up_to_date_outputs_of_pattern_rules(machine):
    machine.write("Makefile", "all: $(basename $(wildcard *.cu))\n%: %.cu\n\tcp $$good $@\n")
    machine.write("k.cu", "")
    put(machine, "k", "hopper")
    put(machine, "unrelated", "good")
    build(machine, "make").expect(1, "judged 1 unchanged file (k)")
    machine.write("added.cu", "")
    build(machine, "make", "--strict").expect(1, "1 new file (added) and 1 unchanged file (k)")


@pytest.mark.parametrize("tool", ["make", "ninja"])
def test_up_to_date_outputs_of_a_configured_folder(machine, tool):
    machine.write("b/CMakeCache.txt", "")
    if tool == "make":
        target = machine.work / "b/sub/CMakeFiles/app.dir"
        machine.write("b/CMakeFiles/TargetDirectories.txt", f"{target}\n")
        machine.write(target / "cmake_clean.cmake", 'file(REMOVE_RECURSE\n  "../../my app"\n)\n')
    else:
        machine.write("b/build.ninja", "build x | ../my$ app: link k.o\nbuild libx.so: phony\n")
    (machine.root / "bin" / tool).unlink(missing_ok=True)
    machine.write(f"../bin/{tool}", "#!/bin/sh\n", executable=True)
    put(machine, "my app", "hopper")
    for path in ("b/libx.so", "b/CMakeFiles/removed.dir/k.cu.o", "other/app"):
        put(machine, path, "good")
    build(machine, f"{tool} -C b").expect(1, "judged 1 unchanged file (my app)")
    build(machine, f"{tool} -C b host").expect(0, "nothing was judged")


def test_what_a_script_built_last_time_is_remembered(machine):
    machine.write("build.sh", "test -e app || cp $hopper app")
    machine.run("exec", "-g", "H100", "sh", "build.sh").expect(0)
    machine.run("exec", *FLEET, "sh", "build.sh").expect(1, "unchanged file (app)")


def test_a_script_that_rebuilds_only_a_part(machine):
    machine.write("sub/Makefile", "all: new old\nnew old:\n\tcp $$good $@\nother:\n")
    machine.write("build.sh", "make -C sub")
    for name in ("old", "other"):
        put(machine, f"sub/{name}", "hopper")
    result = build(machine, "sh build.sh", "--strict")
    result.expect(1, "1 new file (sub/new) and 1 unchanged file (sub/old)")
    build(machine, "cp $good sub/by-hand", "--strict").expect(0)


def test_an_up_to_date_library_that_is_left_out_is_named(machine):
    machine.write("Makefile", "libcudnn_cnn.so.9:\n\tfalse\n")
    put(machine, "libcudnn_cnn.so.9", "hopper")
    build(machine, "make").expect(0, "did not judge libcudnn_cnn.so.9")


def package(machine, name, kind, tag="linux_x86_64", marks=()):
    """Lays out a package as pip does, and returns the command that puts it into $VIRTUAL_ENV."""
    put(machine, f"../{name}/{name}/_C.so", kind)
    records = f"../{name}/{name}-1.0.dist-info"
    machine.write(f"{records}/RECORD", f"{name}/_C.so,sha256=x,1\n{name}/__init__.py,,\n")
    machine.write(f"{records}/WHEEL", f"Tag: cp311-cp311-{tag}\n")
    for mark in marks:
        machine.write(f"{records}/{mark}", "")
    return f"cp -r {machine.root}/{name}/* $VIRTUAL_ENV/lib/python3.11/site-packages\n"


@pytest.mark.parametrize("environment", ["../venv", ".venv"])
def test_a_package_is_judged_but_not_its_dependencies(machine, environment):
    machine.write(f"{environment}/pyvenv.cfg", "")
    machine.write(f"{environment}/lib/python3.11/site-packages/empty.pth", "")
    machine.env["VIRTUAL_ENV"] = str(machine.work / environment)
    others = package(machine, "torch", "hopper", marks=["REQUESTED"])
    others += package(machine, "helper", "hopper")
    others += package(machine, "listed", "hopper", "manylinux_2_28_x86_64", ["REQUESTED"])
    own = package(machine, "mine", "good", marks=["direct_url.json"])
    machine.write("../bin/pip", f"#!/bin/sh\n{others}{own}", executable=True)
    result = build(machine, "pip install .", "--strict")
    result.expect(0, "judged 1 installed file", "did not judge helper, listed and torch")
    machine.write("../bin/pip", "#!/bin/sh\necho already satisfied", executable=True)
    build(machine, "pip install 'Helper>=1'").expect(1, "helper/_C.so", "--no-cache-dir")
    build(machine, "pip install dist/helper-1.0-py3-none-any.whl").expect(1, "helper/_C.so")


def test_a_wheel_is_judged_but_not_those_fetched_with_it(machine):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as wheel:
        wheel.writestr("p/_C.so", fatbins.program("sm_90"))
    machine.write("../stock/wheel", content.getvalue())
    copy = "#!/bin/sh\ncp ../stock/wheel ../far/{}.whl"
    (machine.root / "far").mkdir()
    machine.write("../bin/pip", copy.format("dep-1-py3-none-manylinux1_x86_64"), executable=True)
    build(machine, "pip wheel . -w ../far", "--strict").expect(0, "did not judge dep-1")
    machine.write("../bin/pip", copy.format("p-1-py3-none-linux_x86_64"), executable=True)
    build(machine, "pip wheel . -w ../far").expect(1, ".whl!p/_C.so")


@pytest.mark.parametrize(
    ("flags", "status", "phrase"),
    [
        ("-arch=compute_80 -code=sm_80,sm_90", 0, "judged 1 configured compile (k.cu)"),
        ("-arch=sm_50 -gencode arch=compute_80,code=sm_80", 1, "under --force"),
        ("-arch=native", 0, "warning: cannot tell which targets k.cu"),
    ],
)
def test_configured_compiles(machine, flags, status, phrase):
    entry = {"directory": str(machine.work / "b"), "file": "../k.cu"}
    machine.write("../stock/commands", json.dumps([{**entry, "command": f"nvcc {flags} -c k.cu"}]))
    build(machine, "mkdir b; cp ../stock/commands b/compile_commands.json").expect(status, phrase)


def test_a_damaged_output_is_a_warning(machine):
    machine.write("../stock/cut", fatbins.program("sm_80 sm_90")[:200])
    build(machine, "cat ../stock/cut > libx.so").expect(0, "warning: libx.so")


def test_cubins_of_unlike_names_may_all_be_needed(machine):
    for number in (80, 90):
        machine.write(f"../stock/{number}", fatbins.cubin(number))
    script = "cat ../stock/90 > gemm.cubin; cat ../stock/80 > softmax.cubin"
    build(machine, script).expect(0, "A100 (8.0) cannot run gemm.cubin; assumed")
    build(machine, script, "--strict").expect(1)
