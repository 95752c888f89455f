"""Builds small fat binaries and ELF files, for tests that need no toolkit."""

import re
import struct

SUFFIX_FLAGS = {"": 0, "a": 0x100000, "f": 0x200000}


def elf(sections, machine=62, flags=0):
    names = b"\0" + b"".join(name.encode() + b"\0" for name in [*sections, ".shstrtab"])
    body, table = b"", bytes(64)
    for name, data in [*sections.items(), (".shstrtab", names)]:
        kind, section_flags = (3, 0) if name == ".shstrtab" else (1, 2)
        where = (names.index(b"\0" + name.encode() + b"\0") + 1, kind, section_flags, 0)
        table += struct.pack("<IIQQQQIIQQ", *where, 64 + len(body), len(data), 0, 0, 8, 0)
        body += data + bytes(-len(data) % 8)
    count = len(sections) + 2
    fields = (1, machine, 1, 0, 0, 64 + len(body), flags, 64, 0, 0, 64, count, count - 1)
    header = b"\x7fELF\2\1\1\x41\x08" + bytes(7) + struct.pack("<HHIQQQIHHHHHH", *fields)
    return header + body + table


def cubin(number, kernel=True):
    return elf({".text.kernel" if kernel else ".nv.info": b"code"}, machine=190, flags=number << 8)


def ptx(target, version="8.0"):
    return f".version {version}\n.target sm_{target}\n.visible .entry k() {{ ret; }}\n".encode()


def container(targets, kernel=True, ptx_version="8.0"):
    entries = b""
    for kind, number, suffix in re.findall(r"(sm|compute|lto)_(\d+)([af]?)", targets):
        payload = ptx(number, ptx_version) if kind == "compute" else cubin(int(number), kernel)
        payload += bytes(-len(payload) % 8)
        major, minor = map(int, ptx_version.split("."))
        start = ({"compute": 1, "sm": 2, "lto": 8}[kind], 0x101, 64, len(payload), 0, 0)
        rest = (minor, major, int(number), 0, 0, 0x11 | SUFFIX_FLAGS[suffix], 0, 0)
        entries += struct.pack("<HHIQIIHHIIIQQQ", *start, *rest) + payload
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entries)) + entries


def program(*containers):
    """An object with a container for each source file. A string stands for one with kernels."""
    built = [container(each) if isinstance(each, str) else each for each in containers]
    return elf({".nv_fatbin": b"".join(built)})


def archive(*members):
    packed = b"!<arch>\n"
    for member in members:
        packed += f"{'a.o/':48}{len(member):<10}`\n".encode() + member + bytes(len(member) % 2)
    return packed
