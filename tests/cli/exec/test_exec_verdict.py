"""What `exec` judges and says, with commands that only copy made-up binaries."""

import io
import json
import os
import sys
import zipfile

import fatbins
import pytest
from machine import GPUARCH, program
from random_builds import paste_fix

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

# Runs a command as on an old kernel: a seccomp filter answers system call 444 with ENOSYS.
WITHOUT_LANDLOCK = [
    sys.executable,
    "-c",
    """
import ctypes, os, struct, sys
steps = [(0x20, 0, 0, 0), (0x15, 0, 1, 444), (0x06, 0, 0, 0x50026), (0x06, 0, 0, 0x7FFF0000)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
prctl = ctypes.CDLL(None).prctl
assert prctl(38, 1, 0, 0, 0) == 0
assert prctl(22, 2, struct.pack("HP", len(steps), ctypes.addressof(code)), 0, 0) == 0
os.execv(sys.argv[1], sys.argv[1:])
""",
]


@pytest.fixture(autouse=True)
def stock(machine):
    """Binaries outside the working folder, which a command reads as $good, $hopper and so on."""
    machine.add_toolkit()
    for name in ("make", "ninja", "mkdir", "cp", "mv", "chmod", "touch"):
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
    result.expect(1, "error: app: A100", "ignored the plan", "missing: sm_80", "--force")
    assert "--for " not in result.said
    build(machine, "cp $hopper app", "--allow-uncovered").expect(0, "warning: app: A100")
    assert "judged" not in build(machine, "cp $hopper app", "--no-check").expect(0).said


@pytest.mark.parametrize(
    ("script", "line", "status"),
    [
        ("cp $ampere app", "H100 (9.0): jit", 0),
        ("cp $mixed app", "A100 (8.0): partial", 1),
        ("cp $picking app", "A100 (8.0): partial", 1),
        ("cp $good app; cp $hopper libx.so.1", "A100 (8.0): fails in 1 of 2", 1),
        ("cp $good app; cp $hopper unlinked.o", "A100 (8.0): fails in 1 of 2", 1),
    ],
)
def test_the_status_is_that_of_check(machine, script, line, status):
    build(machine, script).expect(status, line)
    files = os.listdir(machine.work)
    for option in ("-q", "--strict", "--allow-partial", "--allow-uncovered"):
        checked = machine.run("check", *FLEET, option, *files)
        build(machine, script, option).expect(checked.status)


def test_an_accepted_finding_passes(machine):
    accept = "accept: [{file: libx.so, reason: optional}]"
    machine.write("gpuarch.yaml", f"groups: [{{gpu: A100, driver: 580}}]\n{accept}")
    result = machine.run("exec", "--strict", "sh", "-c", "cp $good app; cp $hopper libx.so")
    assert "matches no finding" not in result.expect(0, "optional").said


def test_own_kernels_are_looked_into(machine):
    entries = fatbins.entry("sm_80", {"kernel": "empty"}), fatbins.entry("sm_90")
    machine.write("../stock/hollow", fatbins.program(fatbins.container_of(*entries)))
    build(machine, "cp ../stock/hollow app", "--strict").expect(1, "is empty in sm_80")


def test_files_that_fail_alike_share_one_error(machine):
    result = build(machine, "for n in 1 2 3 4 5; do cp $hopper $n.o; done").expect(1, "and 2 more")
    assert result.said.count("error:") == 1


def test_surplus_is_said_but_is_no_failure(machine):
    build(machine, "cp $wide app", "--strict").expect(0, "ignored the plan", "surplus: sm_75 sm_86")


def test_an_object_is_judged_as_part_of_what_it_is_linked_into(machine):
    script = "cp $hopper fast.o; cp $good plain.o; cp $mixed app"
    build(machine, script).expect(1, "1 new file (app) and 2 linked objects")
    build(machine, f"{script}; cp $hopper more.o").expect(1, "3 new files", "1 linked object")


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
    result.expect(0, "2 new files", "followed the plan")


def test_the_folder_of_a_project_with_one_architecture_is_for_some_groups(machine):
    machine.write(
        "gpuarch.yaml", "groups: [{name: old, gpu: T4}, {name: a, gpu: A100}, {name: l, gpu: L4}]"
    )
    machine.write("CMakeLists.txt", "project(Kokkos)")
    machine.write("b/CMakeCache.txt", f"\nCMAKE_HOME_DIRECTORY:INTERNAL={machine.work}\n")
    machine.write("../bin/cmake", "#!/bin/sh\ncp $ampere b/libk.so", executable=True)
    result = machine.run("exec", "--", "cmake", "--build", "b").expect(1, "one architecture")
    assert "ignored" not in paste_fix(machine, result).expect(0, "judged 1 new file").said


def test_a_project_that_cannot_serve_the_fleet_is_offered_for_a_part_of_it(machine):
    machine.write(
        "gpuarch.yaml", "groups: [{name: old, gpu: T4, driver: 580}, {name: new, gpu: H100}]"
    )
    machine.write("CMakeLists.txt", "project(Kokkos)")
    machine.write("../bin/cmake", '#!/bin/sh\necho "$@"', executable=True)
    result = machine.run("exec", "-q", "--", "cmake", "-B", "b").expect(1)
    assert paste_fix(machine, result).expect(0).out == "-DKokkos_ARCH_TURING75=ON -B b"
    machine.write("b/CMakeCache.txt", "Kokkos_ARCH_ZEN3:BOOL=ON\n")
    assert "TURING75" in paste_fix(machine, result).out
    machine.write("b/CMakeCache.txt", "Kokkos_ARCH_HOPPER90:BOOL=ON\n")
    assert paste_fix(machine, result).expect(0).out == "-B b"


@pytest.mark.parametrize("gpus", ["", "{gpu: T4}, "])
def test_a_target_that_a_project_builds_only_alone(machine, gpus):
    machine.write("gpuarch.yaml", f"groups: [{gpus}{{gpu: A100}}, {{gpu: H100}}]")
    machine.write("setup.py", "SAGEATTN_SKIP_CUDA_BUILD")
    command = ["--", "sh", "-c", "eval 'echo $TORCH_CUDA_ARCH_LIST'"]
    result = machine.run("exec", "-q", *command).expect(1, "build it apart for H100")
    assert paste_fix(machine, result).expect(0).out == "8.0+PTX"
    machine.run("exec", "-g", "H100", *command).expect(0)


def test_old_code_does_not_decide_for_a_compile_by_hand(machine):
    put(machine, "old.o", "hopper")
    machine.run("exec", *FLEET, "nvcc", "-E", "k.cu").expect(0, "nothing was judged")


def test_a_configure_script_is_not_expected_to_build(machine):
    machine.write("configure", "#!/bin/sh\n", executable=True)
    machine.run("exec", *FLEET, "--force", "--strict", "./configure").expect(0, "builds nothing")


def test_an_assumption_of_the_plan_is_not_said_again(machine):
    result = machine.run("exec", "-g", "A100,H100", "sh", "-c", "cp $good app").expect(0)
    assert result.said.count("is not known") == 1


def test_a_warning_of_the_plan_is_not_said_again(machine):
    machine.write("Makefile", "gpu_burn:\n\t@cp ../stock/ptx $@\n")
    machine.write("../stock/ptx", fatbins.program("compute_80"))
    result = machine.run("exec", *FLEET, "make").expect(0, "H100 (9.0): jit", "--force -- make")
    assert result.said.count("has no ready cubin") == 2


def test_a_failed_command_is_not_judged(machine):
    result = build(machine, "cp $hopper app; exit 5").expect(5, "nothing was judged", "doctor LOG")
    assert len(result.stderr.splitlines()) == 1
    assert not list((machine.root / "tmp").iterdir())


@pytest.mark.parametrize("script", ["true", "chmod -R u+x old", "make clean"])
def test_old_code_does_not_decide_for_a_command_that_builds_nothing(machine, script):
    machine.write("Makefile", "clean:")
    put(machine, "old/libx.so", "hopper")
    build(machine, script).expect(0, "nothing was judged", "old/libx.so: A100 (8.0) cannot run it")


def test_old_code_never_supports_a_pass(machine):
    machine.write("build.sh", "test -e app || cp $good app")
    build(machine, "sh build.sh", "--strict").expect(0)
    build(machine, "sh build.sh", "--strict", "-q").expect(1, "nothing was judged")
    put(machine, "vendor/libx.so", "hopper")
    build(machine, "cp $good app").expect(0, "warning: vendor/libx.so", "A100 (8.0): native")


def test_a_retry_does_not_turn_green(machine):
    machine.write("build.sh", "test -e app || cp $hopper app")
    build(machine, "sh build.sh").expect(1, "1 new file (app)")
    build(machine, "sh build.sh").expect(1, "1 older file (app)")


def test_files_of_others_are_left_out(machine):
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
    put(machine, "deep/app.x86_64", "good")
    machine.write("over.sh", "cat $hopper > deep/app.x86_64")
    build(machine, "sh over.sh").expect(1, "1 new file (deep/app.x86_64)")
    put(machine, "../made/lib/libx.so", "ampere")
    machine.write("folder.sh", "mv ../made .")
    build(machine, "sh folder.sh").expect(0, "1 new file (made/lib/libx.so)")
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
    result = build(machine, "make")
    result.expect(1, "1 new file (bin/tool) and 1 unchanged file (bin/app)", "warning: other:")
    build(machine, "make other").expect(1, "error: other:")
    build(machine, "make help").expect(0, "nothing was judged")
    (machine.work / "new").mkdir()
    build(machine, "make OUT=new").expect(0, "2 new files")


@pytest.mark.parametrize(
    "makefile",
    [
        "all: $(patsubst %.cu,%.o,$(wildcard *.cu))\n%.o: %.cu\n\tfalse\n",
        ".SUFFIXES: .cu .o\nall: k.o\n.cu.o:\n\tfalse\n",
        "define RULE\nall: $(1)\n$(1): ; false\nendef\n$(eval $(call RULE,k.o))\n",
        "ifdef FAT\nOUT = fat.o\nelse\nOUT = k.o\nendif\nall: $(OUT)\nk.o fat.o: ; false\n",
        "first: fat.o\n.DEFAULT_GOAL = all\nall:: my\\ part\nmy\\ part: | k.o\nk.o: ; false\n",
        "all: k.o\nall: X = 1\nk.o: %.o: %.cu\n\tfalse \\\nnot: a rule\n",
    ],
)
def test_make_is_asked_for_its_outputs(machine, makefile):
    machine.write("Makefile", makefile)
    machine.write("k.cu", "")
    put(machine, "fat.o", "hopper")
    put(machine, "k.o", "good")
    build(machine, "make").expect(0, "judged 1 unchanged file (k.o)", "warning: fat.o")


@pytest.mark.parametrize("script", ["make FAT=1", "FAT=1 make", "export FAT=1; make"])
def test_make_is_asked_with_the_variables_of_the_command(machine, script):
    machine.write("Makefile", "all: $(if $(FAT),fat.o,thin.o)\nfat.o thin.o: ; false\n")
    put(machine, "fat.o", "good")
    put(machine, "thin.o", "hopper")
    build(machine, script).expect(0, "judged 1 unchanged file (fat.o)")
    build(machine, "make").expect(1, "judged 1 unchanged file (thin.o)")


def test_asking_make_runs_no_recipe(machine):
    machine.write(
        "Makefile",
        "all: app\n\t@echo all >> ran; $(MAKE) -s -C sub\napp:\n"
        "-include generated.mk\ngenerated.mk: FORCE\n\t@echo include >> ran\nFORCE:\n"
        "%::\n\t@+echo any >> ran\nMakefile: ;\n",
    )
    machine.write("sub/Makefile", "all:\n\t@+echo sub >> ../ran\n")
    put(machine, "app", "good")
    machine.shell("make; mv ran expected")
    build(machine, "make").expect(0, "1 unchanged file (app)")
    assert (machine.work / "ran").read_text() == (machine.work / "expected").read_text()
    assert not list((machine.root / "tmp").iterdir())


@pytest.mark.parametrize("can_confine", [True, False])
def test_asking_make_changes_no_file(machine, can_confine):
    machine.write(
        "Makefile",
        "$(shell echo read >> log)\n$(shell mv app previous 2>/dev/null)\n"
        "$(shell mkdir $${TMPDIR}/own && : > $${TMPDIR}/own/file)\napp:\n\tcp $$good $@\n",
    )
    put(machine, "other.o", "good")
    launcher = [] if can_confine else WITHOUT_LANDLOCK
    started = machine.start(*launcher, GPUARCH, "exec", "--strict", *FLEET, "--", "make")
    assert started.wait() == 0
    assert (machine.work / "log").read_text() == "read\n"
    assert (machine.work / "app").exists()
    assert [path.name for path in (machine.root / "tmp").iterdir()] == ["own"]


def test_an_answer_without_the_shell_does_not_excuse_other_code(machine):
    machine.write("Makefile", "all: new $(shell echo old)\nnew old:\n\tcp $$good $@\n")
    put(machine, "old", "hopper")
    assert machine.start(*WITHOUT_LANDLOCK, GPUARCH, "exec", *FLEET, "--", "make").wait() == 1


@pytest.mark.parametrize("folder", ["..", "$(TMPDIR)"])
def test_an_output_outside_the_folder_counts_on_the_first_run(machine, folder):
    machine.write(
        "Makefile", f"app: {folder}/libx.so\n\tcp $$good $@\n{folder}/libx.so:\n\tcp $$hopper $@\n"
    )
    build(machine, "make").expect(1, "2 new files", "libx.so: A100")
    build(machine, "make").expect(1, "2 unchanged files", "libx.so: A100")


def test_a_prerequisite_that_make_has_not_expanded_is_not_excused(machine):
    machine.write(
        "Makefile", ".SECONDEXPANSION:\nX = old\nall: new $$(X)\nnew old:\n\tcp $$good $@\n"
    )
    put(machine, "old", "hopper")
    build(machine, "make").expect(1, "error: old: A100")


@pytest.mark.parametrize(
    "rules",
    [
        "all: app\napp: settings\n\tcp $$$(KIND) $@\n",
        "all: done\ndone: settings\n\tcp $$$(KIND) app; touch $@\nclean:\n\trm app done\n",
    ],
)
def test_the_fix_for_make_remakes_only_what_was_built(machine, rules):
    (machine.root / "bin/rm").unlink(missing_ok=True)
    (machine.root / "bin/rm").symlink_to(program("rm"))
    kind = "KIND = $(if $(GPUARCH_FORCE_FOLDER),good,hopper)\n"
    machine.write("my dir/Makefile", kind + rules + "settings:\n\techo default > $@\n")
    settings = machine.write("my dir/settings", "edited")
    result = machine.run("exec", *FLEET, "--", "make", "-C", "my dir").expect(1)
    paste_fix(machine, result).expect(0, "1 new file (my dir/app)")
    assert settings.read_text() == "edited"


@pytest.mark.parametrize("rule", ["%.o: %.cu\n\tfalse\n", "ready.o: k.h\n", "ready.o: ;\n"])
def test_the_fix_removes_no_file_that_make_cannot_make_again(machine, rule):
    machine.write("Makefile", "app: ready.o\n\tcp ready.o $@\n" + rule)
    machine.write("k.h", "")
    put(machine, "ready.o", "hopper")
    for _ in ("fresh", "up to date"):
        assert "fix: rm" not in machine.run("exec", *FLEET, "--", "make").expect(1).said


def test_other_files_share_one_warning_unless_they_are_accepted(machine):
    for number in range(8):
        put(machine, f"samples/{number}.o", "hopper")
    result = build(machine, "cp $good app").expect(0, "and 4 more either")
    assert result.said.count("warning:") == 1
    groups = "groups: [{gpu: A100, driver: 580}]\n"
    machine.write("gpuarch.yaml", groups + "accept: [{file: samples, reason: for tests}]")
    command = ["exec", "--strict", "sh", "-c", "cp $good app"]
    machine.run(*command).expect(0)
    put(machine, "vendor.o", "hopper")
    machine.run(*command).expect(1, "warning: vendor.o")


def test_a_good_file_does_not_hide_one_that_was_moved_in(machine):
    machine.write("Makefile", "app:\n\tcp $$good $@\n")
    result = build(machine, "mv $hopper libx.so; make").expect(1, "error: libx.so: A100")
    assert "fix: rm" not in result.stderr
    result = build(machine, "make", "--built", "libx.so").expect(1, "error: libx.so: A100")
    assert "fix: rm" not in result.stderr


def test_ninja_is_asked_for_its_outputs(machine):
    machine.write(
        "b/build.ninja",
        "rule copy\n  command = cp $$good $out\nrule both\n  command = cp $$good k.o; touch k.d\n"
        "build ../my$ app: copy k.o || libx.so\nbuild k.o k.d: both\nbuild libx.so: phony\n"
        "build other.o: copy\nbuild host: phony k.d\ndefault ../my$ app\n",
    )
    put(machine, "b/libx.so", "hopper")
    machine.shell("ninja -C b; ninja -C b other.o").expect(0)
    build(machine, "ninja -C b").expect(0, "1 unchanged file (my app) and 1 linked object")
    build(machine, "ninja -C b other.o").expect(
        0, "1 unchanged file (b/other.o)", "b/libx.so: A100"
    )


def test_a_script_that_rebuilds_only_a_part(machine):
    machine.write("sub/Makefile", "all: new old\nnew old:\n\tcp $$good $@\n")
    machine.write("build.sh", "make -C sub")
    put(machine, "sub/old", "hopper")
    for _ in range(2):
        build(machine, "sh build.sh").expect(1, "error: sub/old: A100")


def test_an_up_to_date_library_that_is_left_out_is_named(machine):
    machine.write("Makefile", "libcudnn_cnn.so.9:\n\tfalse\n")
    put(machine, "libcudnn_cnn.so.9", "hopper")
    build(machine, "make").expect(0, "did not judge libcudnn_cnn.so.9")


def package(machine, name, kind, tag="linux_x86_64", marks=()):
    """Lays out a package as pip does, and returns the command that puts it into $VIRTUAL_ENV."""
    put(machine, f"../{name}/{name}/_C.so", kind)
    records = f"../{name}/{name}-1.0.dist-info"
    machine.write(f"{records}/RECORD", f"{name}/_C.so,sha256=x,1\n{name}/__init__.py,,\n")
    machine.write(f"{records}/METADATA", f"Name: {name}\nVersion: 1.0\n")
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
    build(machine, "pip install 'Helper>=1'").expect(1, "helper/_C.so", "came from a wheel")
    build(machine, "pip install dist/helper-1.0-py3-none-any.whl").expect(1, "helper/_C.so")


def test_only_an_installer_brings_its_own_environment_in(machine):
    for name in ("first", "second"):
        machine.write(f"../{name}/pyvenv.cfg", "")
        machine.write(f"../{name}/lib/python3.11/site-packages/empty.pth", "")
    machine.env["VIRTUAL_ENV"] = str(machine.root / "first")
    machine.env["PATH"] += f":{machine.root}/first/bin"
    install = package(machine, "mine", "good", marks=["direct_url.json"])
    machine.write("../first/bin/python", "", executable=True)
    machine.write("Makefile", "all:\n\t" + install.replace("$", "$$"))
    build(machine, "make").expect(0, "nothing was judged")
    machine.write("../second/bin/pip", "#!/bin/sh\n", executable=True)
    build(machine, "../second/bin/pip install mine").expect(0, "nothing was judged")


@pytest.mark.parametrize("in_place", [False, True])
def test_a_package_with_cuda_sources_must_not_lose_its_gpu_code(machine, in_place):
    machine.write("../venv/lib/python3.11/site-packages/empty.pth", "")
    machine.env["VIRTUAL_ENV"] = str(machine.root / "venv")
    install = package(machine, "mine", "good")
    machine.write("../mine/mine/_C.so", fatbins.elf({".text": b"host code"}))
    origin = json.dumps({"url": machine.work.as_uri()})
    machine.write("../mine/mine-1.0.dist-info/direct_url.json", origin)
    script = "cat ../mine/mine/_C.so > _C.so" if in_place else install
    machine.write("../bin/pip", f"#!/bin/sh\n{script}", executable=True)
    command = ["exec", *FLEET, "--", "pip", "install", "."]
    machine.run(*command).expect(0, "nothing was judged")
    machine.write("csrc/k.cu", "")
    machine.run(*command).expect(1, "has CUDA sources, but")
    machine.run(*command, FORCE_CUDA=0).expect(1, "fix: export FORCE_CUDA=1")


def test_a_wheel_is_judged_but_not_those_fetched_with_it(machine):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as wheel:
        wheel.writestr("p/_C.so", fatbins.program("sm_90"))
    machine.write("../stock/wheel", content.getvalue())
    copy = "#!/bin/sh\ncp ../stock/wheel ../far/{}.whl"
    (machine.root / "far").mkdir()
    machine.write("../bin/pip", copy.format("dep-1-py3-none-manylinux1_x86_64"), executable=True)
    build(machine, "pip wheel . -w ../far").expect(0, "did not judge dep-1")
    machine.write("../bin/pip", copy.format("p-1-py3-none-linux_x86_64"), executable=True)
    build(machine, "pip wheel . -w ../far").expect(1, ".whl!p/_C.so")


@pytest.mark.parametrize(
    ("flags", "status", "phrase"),
    [
        ("-arch=compute_80 -code=sm_80,sm_90", 0, "judged 1 configured compile (k.cu)"),
        ("-arch=sm_50 -gencode arch=compute_80,code=sm_80", 1, "will fail on sm_50"),
        ("-arch=native", 1, "whatever GPU the build machine has"),
    ],
)
def test_configured_compiles(machine, flags, status, phrase):
    entry = {"directory": str(machine.work / "b"), "file": "../k.cu"}
    machine.write("../stock/commands", json.dumps([{**entry, "command": f"nvcc {flags} -c k.cu"}]))
    build(machine, "mkdir b; cp ../stock/commands b/compile_commands.json").expect(status, phrase)


def test_a_damaged_output_is_bad_input_as_for_check(machine):
    machine.write("../stock/cut", fatbins.program("sm_80 sm_90")[:200])
    build(machine, "cat ../stock/cut > libx.so").expect(2, "libx.so: damaged")


def test_cubins_with_different_kernels_are_no_alternatives(machine):
    machine.write("../stock/80", fatbins.cubin_of(80, {"first": "works"}))
    machine.write("../stock/90", fatbins.cubin_of(90, {"second": "works"}))
    script = "cat ../stock/80 > stage1.cubin; cat ../stock/90 > stage2.cubin"
    build(machine, script).expect(1, "stage2.cubin: A100")
