"""GPU code in each kind of archive and compression that a package must read by itself."""

import shutil
import subprocess

from machine import FIXTURES, program


def write_packed_code(machine):
    """Returns the names of the files, each of which holds one fat binary."""
    folder = machine.work / "packed"
    folder.mkdir()
    shutil.copy(FIXTURES / "binaries/no-tiles.fatbin", folder / "über.fatbin")
    kinds = ("zip", "tar", "gztar", "bztar", "xztar")
    paths = [shutil.make_archive(machine.work / "code", kind, folder) for kind in kinds]
    subprocess.run([program("zstd"), "--quiet", machine.work / "code.tar"], check=True)
    return [path.rpartition("/")[2] for path in paths] + ["code.tar.zst"]
