"""Entries of a compilation database that are scripts for cmd.exe."""

import json


def test_a_custom_command_from_windows(machine):
    machine.add_toolkit()
    nvcc = r'"C:\Program Files\CUDA\bin\nvcc.exe"'
    commands = {
        "a.cu": rf'C:\Windows\system32\cmd.exe /C "cd /D C:\b && {nvcc} -arch=sm_90 -c a.cu"',
        "b.cu": f"{nvcc} %FLAGS% -c b.cu",
    }
    entries = [{"directory": "C:/b", "file": f, "command": c} for f, c in commands.items()]
    database = machine.write("compile_commands.json", json.dumps(entries))
    result = machine.run("check", database, "-g", "A100")
    result.expect(1, "error: a.cu: A100", "b.cu: not judged: the shell has yet to expand %FLAGS%")
