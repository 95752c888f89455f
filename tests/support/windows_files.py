"""Builds small PE images and COFF objects, for tests that need no Windows toolchain."""

import struct

BASE = 0x180000000
PAGE = 0x10000  # the first section's address, and the distance to the next
DATA = 0x40000040
BIG_OBJECT_ID = bytes.fromhex("c7a1bad1eebaa94baf20faf66aa4dcb8")


def wrapper(version, pointer):
    """Registers a container. Version 2 marks the result of a device link."""
    return struct.pack("<IIQQ", 0x466243B1, version, pointer, 0)


def import_table(names, address):
    rows, texts = b"", b""
    for name in names:
        rows += struct.pack("<12xI4x", address + 20 * (len(names) + 1) + len(texts))
        texts += name.encode() + b"\0"
    return rows + bytes(20) + texts


def dll(sections, imports=(), signature=b""):
    """Names are cut to 8 bytes. Sections are stored rounded up, with stray bytes in the rest."""
    directories = bytearray(16 * 8)
    if imports:
        address = PAGE * (len(sections) + 1)
        sections = {**sections, ".idata": import_table(imports, address)}
        struct.pack_into("<II", directories, 8, address, 20 * (len(imports) + 1))
    table, body = b"", b""
    for index, (name, data) in enumerate(sections.items(), 1):
        stored = data + b"\xcc" * (-len(data) % 512)
        place = (len(data), PAGE * index, len(stored), 1024 + len(body))
        table += struct.pack("<8sIIII12xI", name.encode(), *place, DATA)
        body += stored
    if signature:
        struct.pack_into("<II", directories, 4 * 8, 1024 + len(body), len(signature))
    optional = struct.pack("<H22xQ24xI48xI", 0x20B, BASE, PAGE * (len(sections) + 1), 16)
    header = struct.pack("<HH12xHH", 0x8664, len(sections), 240, 0x2022)
    start = b"MZ" + bytes(58) + struct.pack("<I", 64) + b"PE\0\0" + header + optional + directories
    return (start + table).ljust(1024, b"\0") + body + signature


def object_parts(sections, header_size):
    """The section table, the sections and the long names, and the offset of those names."""
    table, body, names = b"", b"", b""
    start = header_size + 40 * len(sections)
    for name, data in sections.items():
        reference = f"/{4 + len(names)}".encode()
        table += struct.pack("<8s8xII12xI", reference, len(data), start + len(body), DATA)
        names += name.encode() + b"\0"
        body += data
    return table + body + struct.pack("<I", 4 + len(names)) + names, start + len(body)


def coff_object(sections):
    rest, names_offset = object_parts(sections, 20)
    return struct.pack("<HH4xIIHH", 0x8664, len(sections), names_offset, 0, 0, 0) + rest


def big_object(sections):
    rest, names_offset = object_parts(sections, 56)
    start = struct.pack("<HHHH4x16s16x", 0, 0xFFFF, 2, 0x8664, BIG_OBJECT_ID)
    return start + struct.pack("<III", len(sections), names_offset, 0) + rest
