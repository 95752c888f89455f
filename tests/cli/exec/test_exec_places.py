"""Where `exec` finds the outputs of a build that presets or other makefiles lead to."""

import json

import fatbins
import pytest
from machine import program

FLEET = ["-g", "A100,H100", "--driver", "580"]
HOPPER_ONLY = fatbins.program("sm_90 compute_90")
RULE = "app:\n\tfalse\n"
NINJA_RULE = "rule link\n  command = false\nbuild app: link\n"


@pytest.fixture(autouse=True)
def _tools(machine):
    machine.add_toolkit()
    for name in ("make", "ninja", "nice"):
        (machine.root / "bin" / name).symlink_to(program(name))
    machine.write("../bin/cmake", "#!/bin/sh\n", executable=True)


def run(machine, *command):
    return machine.run("exec", *FLEET, "--", *command)


@pytest.mark.parametrize(
    "command",
    ["--build --preset b", "--build --preset=child", "--workflow --preset w", "--workflow w"],
)
def test_the_folder_of_a_preset(machine, command):
    machine.env["WHERE"] = "out"
    base = {"name": "base", "binaryDir": "${fileDir}/../$env{OWN}/${presetName}"}
    base["environment"] = {"OWN": "$env{WHERE}-${hostSystemName}"}
    machine.write("more/base.json", json.dumps({"configurePresets": [base]}))
    presets = {
        "include": ["more/base.json", "CMakePresets.json"],
        "configurePresets": [
            {"name": "other", "binaryDir": "other"},
            {"name": "gpu", "inherits": ["base", "other", "gpu"]},
        ],
        "buildPresets": [{"name": "b", "configurePreset": "gpu"}],
        "workflowPresets": [{"name": "w", "steps": [{"type": "configure", "name": "gpu"}]}],
    }
    machine.write("CMakePresets.json", json.dumps(presets))
    own = {"buildPresets": [{"name": "child", "inherits": "b"}]}
    machine.write("CMakeUserPresets.json", json.dumps(own))
    machine.write("../out-Linux/gpu/CMakeCache.txt", "\nCMAKE_MAKE_PROGRAM:FILEPATH=ninja\n")
    machine.write("../out-Linux/gpu/build.ninja", NINJA_RULE)
    machine.write("../out-Linux/gpu/app", HOPPER_ONLY)
    run(machine, "cmake", *command.split()).expect(1, "1 unchanged file", "out-Linux/gpu/app: A100")


@pytest.mark.parametrize("text", ["", "[", "[]", '{"configurePresets": [1, {"name": []}]}'])
def test_broken_presets_are_left_to_cmake(machine, text):
    machine.write("CMakePresets.json", text)
    run(machine, "cmake", "--preset", "gpu").expect(0, "nothing was judged")


@pytest.mark.parametrize(
    "makefile",
    [
        "all:\n\t@$(MAKE) -C sub\n",
        "all:\n\tcd sub && make app >/dev/null\n",
        "DIRS = gone sub\nall:\n\tfor d in $(DIRS); do $(MAKE) -C $$d || true; done\n",
        "all:\n\t@for d in sub; do \\\n\t  (cd $$d && $(MAKE) app); done\n",
        "DIRS = sub\nall: $(DIRS)\n.PHONY: $(DIRS)\n$(DIRS):\n\t+$(MAKE) -C $@\n",
    ],
)
@pytest.mark.parametrize("is_watched", [True, False])
def test_a_build_that_a_makefile_starts(machine, makefile, is_watched):
    machine.write("Makefile", "top: good all\ngood:\n" + makefile)
    machine.write("good", fatbins.program("sm_80 sm_90 compute_90"))
    machine.write("sub/Makefile", RULE)
    machine.write("sub/app", HOPPER_ONLY)
    if not is_watched:
        hide_make(machine)
    run(machine, "make").expect(1, "error: sub/app: A100")


@pytest.mark.parametrize("recipe", ["cd sub && make", "./inner.sh"])
def test_a_make_that_is_missed_does_not_excuse_its_folder(machine, recipe):
    top = f"all: good\n\t{recipe}\ngood:\n"
    machine.write("good", fatbins.program("sm_80 sm_90 compute_90"))
    machine.write("inner.sh", "#!/bin/sh\ncd sub && make\n", executable=True)
    machine.write("sub/Makefile", RULE)
    machine.write("sub/app", HOPPER_ONLY)
    hide_make(machine)
    machine.write("../first/make", '#!/bin/sh\nexec hidden "$@"\n', executable=True)
    machine.write("Makefile", "export PATH := $(abspath ../first):$(PATH)\n" + top)
    run(machine, "make").expect(1, "error: sub/app: A100")


def hide_make(machine):
    """Under another name a make is not observed, though its file is seen to be opened."""
    (machine.root / "bin/hidden").symlink_to(program("make"))
    machine.env["MAKEFLAGS"] = "-- MAKE=hidden"


@pytest.mark.parametrize(
    "script",
    [
        "make -fgpu.mk",
        "make -skf gpu.mk",
        "cd ../bin && make -sC ../work -kfgpu.mk",
        "make -f gpu.mk >log 2>&1",
        "make -f gpu.mk 2> log && true",
        "(cd ../bin; true) && (make -f gpu.mk)",
        "echo 'cd ../bin;' # cd ../bin\nnice -n 1 make -w --file=gpu.mk",
    ],
)
def test_spellings_of_a_make_command(machine, script):
    machine.write("gpu.mk", RULE)
    machine.write("app", HOPPER_ONLY)
    run(machine, "sh", "-c", script).expect(1, "1 unchanged file (app)")


def test_a_tool_that_gives_no_answer_is_judged_by_its_folder(machine):
    machine.write("../bin/NINJA.EXE", "#!/bin/sh\ntest $# = 2 && cat good > b/new", executable=True)
    machine.write("good", fatbins.program("sm_80 sm_90 compute_90"))
    machine.write("b/build.ninja", NINJA_RULE)
    machine.write("b/app", HOPPER_ONLY)
    run(machine, "NINJA.EXE", "-C", "b").expect(1, "1 new file (b/new) and 1 older file (b/app)")


@pytest.mark.parametrize(
    "script",
    [
        ["/c", r"cd /d ..\O'Brien && build.bat"],
        ["/S", "/C", "CD", "/D", r"..\O'Brien", "&&", "build.bat"],
        ["/c", r"link a.obj /OUT:..\O'Brien\app"],
        ["/c", r"msbuild /p:OUTDIR=..\O'Brien\ a.sln"],
    ],
)
def test_the_folders_of_a_script_for_cmd(machine, script):
    machine.write("../made", HOPPER_ONLY)
    machine.write("../O'Brien/readme", "")
    machine.write("../bin/cmd", """#!/bin/sh\ncat ../made >"../O'Brien/app"\n""", executable=True)
    run(machine, "cmd", *script).expect(1, "app: A100")
