#include "binary/fatbin_entry.h"

#include "base/arena.h"
#include "binary/unpack.h"

// A large library repeats a few small entries thousands of times, so their facts are kept.
static struct {
    Entry entry;
    CodeFacts facts;
    unsigned char packed[LARGEST_STUB];
} recent[32];

static bool recall(const Entry *entry, const unsigned char *packed, CodeFacts *facts) {
    for (size_t i = 0; i < COUNT_OF(recent); i++) {
        const Entry *seen = &recent[i].entry;
        if (seen->payload.size && seen->payload.size == entry->payload.size &&
            seen->kind == entry->kind && seen->flags == entry->flags &&
            seen->unpacked_size == entry->unpacked_size &&
            memcmp(recent[i].packed, packed, seen->payload.size) == 0) {
            *facts = recent[i].facts;
            return true;
        }
    }
    return false;
}

static void remember(const Entry *entry, const unsigned char *packed, CodeFacts facts) {
    static size_t next;
    if (entry->payload.size > LARGEST_STUB)
        return;
    recent[next].entry = *entry;
    recent[next].facts = facts;
    memcpy(recent[next].packed, packed, entry->payload.size);
    next = (next + 1) % COUNT_OF(recent);
}

static bool read_unpacked(const Entry *entry, const unsigned char *bytes, CodeFacts *facts) {
    if (entry->kind == CODE_PTX)
        return ptx_facts((const char *)bytes, facts);
    ElfFile cubin;
    bool ok =
        elf_open(&cubin, blob_in_memory(bytes, entry->unpacked_size), &(Reading){.damage = ""});
    if (ok)
        *facts = cubin_facts(&cubin);
    elf_close(&cubin);
    return ok;
}

static bool read_packed(const Entry *entry, const unsigned char *packed, CodeFacts *facts) {
    if (!(entry->flags & (FLAG_LZ4 | FLAG_ZSTD)))
        return read_unpacked(entry, packed, facts);
    unsigned char *bytes = heap_resize(NULL, entry->unpacked_size + 1);
    bytes[entry->unpacked_size] = '\0';
    bool ok = (entry->flags & FLAG_LZ4 ? unpack_lz4 : unpack_zstd)(packed, entry->payload.size,
                                                                   bytes, entry->unpacked_size) &&
              read_unpacked(entry, bytes, facts);
    free(bytes);
    return ok;
}

bool entry_read_facts(const Entry *entry, CodeFacts *facts) {
    unsigned char *packed = blob_load(entry->payload);
    bool ok = packed && recall(entry, packed, facts);
    if (packed && !ok && (ok = read_packed(entry, packed, facts)))
        remember(entry, packed, *facts);
    free(packed);
    return ok;
}
