"""Builds small fat binaries and ELF files, for tests that need no toolkit."""

import re
import struct

SUFFIX_FLAGS = {"": 0, "a": 0x100000, "f": 0x200000}
ENTRY_KINDS = {"compute": 1, "sm": 2, "lto": 8, "tile": 0x80, "unknown": 0x400}
SECTION_TYPES = {".shstrtab": 3, ".strtab": 3, ".symtab": 2}
LZ4, ZSTD = 0x2000, 0x8000

# What a kernel does, as the first 16 bits of each instruction from 7.0 on, and as PTX.
MOVE, STORE, EXIT, TRAP = 0x7A02, 0x7986, 0x794D, 0x795C
INSTRUCTIONS = {"works": [MOVE, STORE, EXIT], "empty": [MOVE, EXIT], "traps": [MOVE, TRAP, EXIT]}
STATEMENTS = {"works": "st.global.u32 [%rd1], 1; ret;", "empty": "ret;", "traps": "trap; ret;"}
ONE_KERNEL = {"kernel": "works"}


def padded(data):
    return data + bytes(-len(data) % 8)


def elf(sections, machine=62, flags=0):
    order = [*sections, ".shstrtab"]
    names = b"\0" + b"".join(name.encode() + b"\0" for name in order)
    body, table = b"", bytes(64)
    for name, data in [*sections.items(), (".shstrtab", names)]:
        kind = SECTION_TYPES.get(name, 1)
        link = order.index(".strtab") + 1 if name == ".symtab" else 0
        where = (names.index(b"\0" + name.encode() + b"\0") + 1, kind, 2 * (kind == 1), 0)
        table += struct.pack("<IIQQQQIIQQ", *where, 64 + len(body), len(data), link, 0, 8, 0)
        body += padded(data)
    count = len(sections) + 2
    fields = (1, machine, 1, 0, 0, 64 + len(body), flags, 64, 0, 0, 64, count, count - 1)
    header = b"\x7fELF\2\1\1\x41\x08" + bytes(7) + struct.pack("<HHIQQQIHHHHHH", *fields)
    return header + body + table


def cubin_of(number, kernels):
    """`kernels` gives each name a key of INSTRUCTIONS."""
    sections, symbols, names = {}, bytes(24), b"\0"
    for name, body in kernels.items():
        code = b"".join(struct.pack("<H14x", word) for word in INSTRUCTIONS[body])
        sections[f".text.{name}"] = code
        symbols += struct.pack("<IBBHQQ", len(names), 0x12, 0x10, len(sections), 0, len(code))
        names += name.encode() + b"\0"
    return elf({**sections, ".symtab": symbols, ".strtab": names}, machine=190, flags=number << 8)


def cubin(number, kernel=True):
    return cubin_of(number, ONE_KERNEL if kernel else {})


def ptx(target, version="8.0", kernels=ONE_KERNEL):
    text = f".version {version}\n.target sm_{target}\n"
    for name, body in kernels.items():
        text += f".visible .entry {name}() {{ {STATEMENTS[body]} }}\n"
    return text.encode()


def compressed(data, method):
    """A valid LZ4 block or zstd frame that stores the bytes as they are."""
    if method == LZ4:
        extra = len(data) - 15
        return b"\xf0" + b"\xff" * (extra // 255) + bytes([extra % 255]) + data
    block_header = (len(data) << 3 | 1).to_bytes(3, "little")
    return b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(data)) + block_header + data


def entry(target, kernels=ONE_KERNEL, version="8.0", packing=0, source="", payload=None):
    """From a target such as sm_90a, compute_80, lto_80, tile_80 or unknown_90."""
    kind, number, suffix = re.fullmatch(r"([a-z]+)_(\d+)([af]?)", target).groups()
    major, minor = map(int, version.split("."))
    if kind == "tile":
        major, minor = major << 8 | minor, 0
    if kind == "compute":
        payload = payload or ptx(number, version, kernels)
    payload = payload or cubin_of(int(number), kernels)
    packed_size = unpacked_size = 0
    if packing:
        unpacked_size = len(payload)
        payload = compressed(payload, packing)
        packed_size = len(payload)
    payload = padded(payload)
    name = padded(source.encode() + b"\0") if source else b""
    start = (ENTRY_KINDS[kind], 0x101, 64 + len(name), len(payload), packed_size, 0, minor, major)
    flags = 0x11 | SUFFIX_FLAGS[suffix] | packing
    rest = (int(number), 64 * bool(name), len(source), flags, 0, unpacked_size)
    return struct.pack("<HHIQIIHHIIIQQQ", *start, *rest) + name + payload


def concatenated(*entries):
    """One entry that holds these uncompressed ones, as nvcc's --concat writes it."""
    members, contents = b"", b""
    for each in entries:
        (header_size,) = struct.unpack_from("<I", each, 4)
        members += each[:4] + struct.pack("<I", len(contents)) + each[8:header_size]
        contents += each[header_size:]
    listing = struct.pack("<II", len(entries), 8 + len(members)) + members
    packed = compressed(contents, ZSTD)
    start = (0x100, 0x101, 64 + len(listing), len(padded(packed)), len(packed), 64, 1, 0)
    rest = (0, 0, 0, 0x11 | ZSTD, 0, len(contents))
    return struct.pack("<HHIQIIHHIIIQQQ", *start, *rest) + listing + padded(packed)


def container_of(*entries):
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, sum(map(len, entries))) + b"".join(entries)


def container(targets, kernel=True, ptx_version="8.0"):
    kernels = ONE_KERNEL if kernel else {}
    return container_of(*(entry(target, kernels, ptx_version) for target in targets.split()))


def program(*containers):
    """An object with a container for each source file. A string stands for one with kernels."""
    built = [container(each) if isinstance(each, str) else each for each in containers]
    return elf({".nv_fatbin": b"".join(built)})


def offloading(*images, kind=1, version=1):
    """An object as clang's -fgpu-rdc writes it, with a package for each image."""
    packages = b""
    extent = 40 if version == 1 else 1  # the size of the list of images, and later their count
    for image in images:
        size = 72 + len(padded(image))
        header = struct.pack("<4sIQQQ", b"\x10\xff\x10\xad", version, size, 32, extent)
        packages += header + struct.pack("<HHIQQQQ", kind, 2, 0, 0, 0, 72, len(image))
        packages += padded(image)
    return elf({".llvm.offloading": packages})


def archive(*members):
    packed = b"!<arch>\n"
    for member in members:
        packed += f"{'a.o/':48}{len(member):<10}`\n".encode() + member + bytes(len(member) % 2)
    return packed
