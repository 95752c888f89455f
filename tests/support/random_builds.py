"""Generates small builds whose true outputs are known. They compile through a shared ccache."""

import json
import random
import re
import sys
from dataclasses import dataclass

from machine import tool
from projects import KERNEL

KINDS = ["make", "recursion", "ninja", "cmake", "script", "script of make", "pip"]
STATES = ["fresh", "up to date", "half stale"]
# The flags of a build: the plan's, or its own, which serve an A100 and an H100 or lose the A100.
FLAGS = {"plan": "$NVCC_GENCODE", "own": "-arch=sm_80", "wrong": "-arch=sm_90"}

BACKEND = """import subprocess, zipfile

def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    name = "demo-1.0-py3-none-any.whl"
    with zipfile.ZipFile(f"{wheel_directory}/{name}", "w") as wheel:
        for stem in "ab":
            subprocess.run(f"sh compile {stem}.o && mv {stem}.o part", shell=True, check=True)
            wheel.write("part", f"demo/{stem}.so")
        subprocess.run(["rm", "part"], check=True)
        metadata = "Metadata-Version: 2.1\\nName: demo\\nVersion: 1.0\\n"
        wheel.writestr("demo-1.0.dist-info/METADATA", metadata)
        wheel.writestr("demo-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\\nTag: py3-none-any\\n")
        wheel.writestr("demo-1.0.dist-info/RECORD", "")
    return name
"""


def paste_fix(machine, result):
    """Runs the one fix that closes a build, as a user would. The plan may have had others."""
    closing = result.stderr.split("gpuarch: judged")[-1]
    (line,) = re.findall(r"^  fix: (.*)$", closing, re.MULTILINE)
    return machine.shell(line)


@dataclass
class Recipe:
    kind: str
    state: str
    flags: str
    strangers: list
    variant: int

    @classmethod
    def of_seed(cls, seed):
        """Neighbouring seeds go through every kind and state."""
        choose = random.Random(seed)
        kind = KINDS[seed % len(KINDS)]
        state = STATES[seed % len(STATES)]
        flags = choose.choice(["plan", "own", "wrong", "wrong"])
        strangers = choose.sample(["plan", "wrong"], choose.randint(0, 2))
        return cls(kind, state, flags, strangers, choose.randrange(6))


def write_make(machine, variant):
    rules = [
        ".PHONY: all\nall: $(patsubst %,%.o,a b)\n%.o: k.cu\n\t@sh compile $@\n",
        "define RULE\nall: $1\n$1: ; @sh compile $1\nendef\n"
        "$(foreach o,a.o b.o,$(eval $(call RULE,$o)))\n",
        "ifdef OTHER\nOUT = wrong.o plan.o\nelse\nOUT = a.o b.o\nendif\nall: $(OUT)\n"
        "a.o b.o wrong.o plan.o: ; @sh compile $@\n",
    ]
    machine.write("Makefile", rules[variant % 3])
    return ["make", "-s"], ["a.o", "b.o"]


def write_recursion(machine, variant):
    recipe = ["$(MAKE) -C sub", "cd sub && $(MAKE)", "for d in sub; do $(MAKE) -C $$d; done"]
    machine.write("Makefile", f"all: b.o\n\t{recipe[variant % 3]}\nb.o: ; sh compile $@\n")
    machine.write("sub/Makefile", "a.o: ; cd .. && sh compile sub/a.o\n")
    return ["make", "-s"], ["sub/a.o", "b.o"]


def write_ninja(machine, variant):
    machine.write(
        "out/build.ninja",
        "rule cuda\n  command = cd .. && sh compile out/$out\n"
        "build a.o: cuda\nbuild b.o: cuda\nbuild both: phony a.o b.o\n",
    )
    return ["ninja", "-C", "out", *["both"] * (variant % 2)], ["out/a.o", "out/b.o"]


def write_cmake(machine, variant):
    machine.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.21)\nproject(demo NONE)\nforeach(name a b)\n"
        "  add_custom_command(OUTPUT ${name}.o WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}\n"
        "                     COMMAND sh compile ${CMAKE_BINARY_DIR}/${name}.o)\n"
        "  add_custom_target(${name} ALL DEPENDS ${name}.o)\nendforeach()\n",
    )
    configure = {
        "name": "gpu",
        "generator": ["Ninja", "Unix Makefiles"][variant % 2],
        "binaryDir": "${fileDir}/../out/${hostSystemName}",
    }
    presets = {
        "configurePresets": [configure],
        "buildPresets": [{"name": "gpu", "configurePreset": "gpu"}],
    }
    machine.write("more/presets.json", json.dumps({"version": 4, **presets}))
    machine.write("CMakePresets.json", json.dumps({"version": 4, "include": ["more/presets.json"]}))
    machine.call("cmake", "--preset", "gpu").expect(0)
    return ["cmake", "--build", "--preset", "gpu"], ["out/Linux/a.o", "out/Linux/b.o"]


def write_script(machine, _variant):
    machine.write("build.sh", "for o in a.o b.o; do test -e $o || sh compile $o; done\n")
    return ["sh", "build.sh"], ["a.o", "b.o"]


def write_script_of_make(machine, _variant):
    machine.write("sub/Makefile", "all: a.o b.o\na.o b.o: ; cd .. && sh compile sub/$@\n")
    machine.write("build.sh", "cd sub && make -s\n")
    return ["sh", "build.sh"], ["sub/a.o", "sub/b.o"]


def write_pip(machine, _variant):
    machine.write("backend.py", BACKEND)
    machine.write(
        "pyproject.toml",
        '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
    )
    venv = [sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", "../venv"]
    machine.call(*venv).expect(0)
    (site,) = machine.root.glob("venv/lib/*/site-packages")
    command = "../venv/bin/python -B -m pip install -q --no-index --no-build-isolation ."
    return command.split(), [site / "demo/a.so", site / "demo/b.so"]


class Build:
    """A recipe, written into a machine's folder and brought into its state without gpuarch."""

    def __init__(self, machine, recipe, shared_folder, exported):
        self.machine = machine
        machine.use_real_tools().write("k.cu", KERNEL)
        machine.env["CCACHE_DIR"] = str(shared_folder / "ccache")
        machine.env["GPUARCH_CACHE_DIR"] = str(shared_folder / "gpuarch")
        self.exported = exported
        for flags in recipe.strangers:
            self.write_compiler(flags)
            machine.shell(f"sh compile {flags}.o", **exported).expect(0)
        self.write_compiler(recipe.flags)
        write = globals()["write_" + recipe.kind.replace(" ", "_")]
        self.command, outputs = write(machine, recipe.variant)
        self.outputs = [machine.work / output for output in outputs]
        if recipe.state != "fresh":
            self.run_by_hand()
        if recipe.state == "half stale":
            # The first output keeps its list, and the second is built again with the plan's.
            self.outputs[1].unlink()
            self.write_compiler("plan")
        machine.write("compiled.log", "")

    def write_compiler(self, flags):
        compile_it = f'{tool("ccache/bin/ccache")} nvcc {FLAGS[flags]} -c k.cu -o "$1"'
        self.machine.write("compile", f'basename "$1" >> compiled.log; {compile_it}\n')

    def run_by_hand(self):
        self.machine.call(*self.command, **self.exported).expect(0)

    def compiled(self):
        return sorted((self.machine.work / "compiled.log").read_text().split())

    def files(self):
        work = self.machine.work
        return sorted(str(path.relative_to(work)) for path in work.rglob("*"))

    def targets(self):
        """For each output, its cubins and PTX as cuobjdump lists them."""
        listings = [
            self.machine.call(tool("inspect/bin/cuobjdump"), "-lelf", "-lptx", output).expect(0).out
            for output in self.outputs
        ]
        return [set(re.findall(r"sm_\d+\.(?:cubin|ptx)", listing)) for listing in listings]
