"""Reads containers apart from gpuarch, to see what `slim` left of them."""

import base64
import hashlib
import re
import struct

from fatbins import ENTRY_KINDS, SUFFIX_FLAGS, container_of, entry

CONTAINER_START = struct.pack("<IHH", 0xBA55ED50, 1, 16)
KIND_NAMES = {number: name for name, number in ENTRY_KINDS.items()} | {0x100: "concatenated"}
MANY_KERNELS = {f"kernel{n}": "works" for n in range(60)}


def large_container(targets):
    """Each cubin takes over 8 KiB, as real ones do."""
    return container_of(*(entry(target, MANY_KERNELS) for target in targets.split()))


def containers(data):
    """Each container's offset, its end, and its entries as (target, payload)."""
    for match in re.finditer(re.escape(CONTAINER_START), data):
        at = match.start() + 16
        end = at + struct.unpack_from("<Q", data, at - 8)[0]
        entries = []
        while at < end:
            kind, header, size, number, flags = struct.unpack_from("<H2xIQ12xI8xQ", data, at)
            suffix = "".join(name for name, flag in SUFFIX_FLAGS.items() if flags & flag)
            payload = data[at + header : at + header + size]
            entries.append((f"{KIND_NAMES[kind]}_{number}{suffix}", payload))
            at += header + size
        yield match.start(), end, entries


def held(data):
    """The targets of each container."""
    return [" ".join(name for name, _ in entries) for _, _, entries in containers(data)]


def assert_only_dropped(before, after):
    """Nothing changed outside the containers, and within them, entries only gave way to zeros."""
    assert len(after) == len(before)
    position = 0
    pairs = zip(containers(before), containers(after), strict=True)
    for (start, old_end, old_entries), (new_start, new_end, new_entries) in pairs:
        assert new_start == start
        assert after[position:start] == before[position:start]
        assert after[new_end:old_end] == bytes(old_end - new_end)
        assert new_entries == [each for each in old_entries if each in new_entries]
        position = old_end
    assert after[position:] == before[position:]


def record_line(name, contents):
    digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).decode().rstrip("=")
    if "," in name:
        name = f'"{name}"'
    return f"{name},sha256={digest},{len(contents)}\r\n"
