"""What the tests of folders, libraries, packages and images share."""

import io
import zipfile

from fatbins import program

# For the H100 that check() asks about.
GOOD = program("sm_80 sm_90")
BAD = program("sm_80")
JIT = program("compute_80")


def check(machine, *arguments, **options):
    fleet = ("--gpu", "H100", "--driver", "580")
    return machine.run("check", *fleet, "--format", "json", *arguments, **options)


def verdicts(result):
    return {file["path"]: file["groups"][0]["verdict"] for file in result.json["files"]}


def unread(result):
    return [each["path"] for each in result.json["unread"]]


def zipped(members, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as package:
        for name, contents in members.items():
            package.writestr(name, contents)
    return packed.getvalue()


def hide_library(machine, name):
    """The loader stops at the first file of that name, so the system's own is never reached."""
    machine.write(f"../driver/{name}", "not a library")


def link(machine, output, *needs, code=None, flags=(), soname=None):
    """Links a real program, or a library when it has a soname, that needs these libraries."""
    text = "int main(void) { return 0; }\n"
    if code:
        section = '__attribute__((section(".nv_fatbin"), aligned(8), used))'
        text += f"{section} static const unsigned char code[] = {{{str(list(code))[1:-1]}}};\n"
    source = machine.write("../source.c", text)
    target = machine.write(output, "")
    shared = ["-shared", "-fPIC", f"-Wl,-soname,{soname}"] if soname else []
    lenient = "-Wl,--no-as-needed,--allow-shlib-undefined"
    command = ["cc", source, "-o", target, *shared, lenient, *needs, *flags]
    machine.use_real_tools().call(*command).expect(0)
    return target
