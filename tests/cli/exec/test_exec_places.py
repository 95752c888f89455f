"""Where `exec` finds the outputs of a build that presets or other makefiles lead to."""

import json

import fatbins
import pytest
from machine import program

FLEET = ["-g", "A100,H100", "--driver", "580"]
HOPPER_ONLY = fatbins.program("sm_90 compute_90")
RULE = "app:\n\tfalse\n"


@pytest.fixture(autouse=True)
def _tools(machine):
    machine.add_toolkit()
    (machine.root / "bin/make").symlink_to(program("make"))
    machine.write("../bin/cmake", "#!/bin/sh\n", executable=True)


def run(machine, *command):
    return machine.run("exec", *FLEET, "--", *command)


@pytest.mark.parametrize(
    "command",
    ["--build --preset b", "--build --preset=child", "--workflow --preset w", "--workflow w"],
)
def test_the_folder_of_a_preset(machine, command):
    machine.env["WHERE"] = "out"
    base = {"name": "base", "binaryDir": "${sourceParentDir}/$env{WHERE}/${presetName}"}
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
    machine.write("../out/gpu/build.ninja", "build app: link\n")
    machine.write("../out/gpu/app", HOPPER_ONLY)
    run(machine, "cmake", *command.split()).expect(1, "out/gpu/app: A100")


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
        "all:\n\tcmake --build sub\n",
    ],
)
def test_a_build_that_a_makefile_starts(machine, makefile):
    machine.write("Makefile", makefile + "help:\n\t@echo run make all;\n")
    machine.write("sub/Makefile", RULE)
    machine.write("sub/app", HOPPER_ONLY)
    run(machine, "make").expect(1, "1 unchanged file (sub/app)")
    run(machine, "make", "help").expect(0, "nothing was judged")


@pytest.mark.parametrize(
    "script",
    [
        "make -fgpu.mk",
        "make -f gpu.mk >log 2>&1",
        "make -f gpu.mk 2> log && true",
        "(cd ../bin; true) && (make -f gpu.mk)",
    ],
)
def test_spellings_of_a_make_command(machine, script):
    machine.write("gpu.mk", RULE)
    machine.write("app", HOPPER_ONLY)
    run(machine, "sh", "-c", script).expect(1, "1 unchanged file (app)")


def test_a_windows_program_in_capitals(machine):
    machine.write("../bin/NINJA.EXE", "#!/bin/sh\n", executable=True)
    machine.write("b/build.ninja", "build app: link\n")
    machine.write("b/app", HOPPER_ONLY)
    run(machine, "NINJA.EXE", "-C", "b").expect(1, "1 unchanged file (b/app)")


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


def test_the_rules_of_an_included_makefile(machine):
    machine.write("Makefile", "define UNUSED\nno: rule\nendef\nMK = mk\ninclude $(MK)/rules.mk\n")
    machine.write("mk/rules.mk", f"-include absent.mk\n{RULE}")
    machine.write("app", HOPPER_ONLY)
    run(machine, "make").expect(1, "1 unchanged file (app)")
