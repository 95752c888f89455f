"""GPU code in each kind of archive and compression that a package must read by itself."""

import shutil
import subprocess

from fatbins import container
from machine import program


def write_packed_code(machine):
    """Returns the names of the files, each of which holds one fat binary."""
    folder = machine.work / "packed"
    folder.mkdir()
    (folder / "über.fatbin").write_bytes(container("sm_90"))
    kinds = ("zip", "tar", "gztar", "bztar", "xztar")
    paths = [shutil.make_archive(machine.work / "code", kind, folder) for kind in kinds]
    subprocess.run([program("zstd"), "--quiet", machine.work / "code.tar"], check=True)
    return [path.rpartition("/")[2] for path in paths] + ["code.tar.zst"]
