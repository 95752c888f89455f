#include "binary/code_facts.h"
#include "binary/unpack.h"

enum { REMEMBERED = 32 };

// A large library repeats a few small entries thousands of times, so their facts are kept.
typedef struct {
    Entry entry;
    CodeFacts facts;
    unsigned char packed[LARGEST_STUB];
} Remembered;

static Remembered recent[REMEMBERED];

static bool is_same(const Remembered *seen, const Entry *entry, const unsigned char *packed) {
    if (seen->entry.kind != entry->kind || seen->entry.packing != entry->packing)
        return false;
    if (seen->entry.packed.size != entry->packed.size ||
        seen->entry.unpacked_size != entry->unpacked_size)
        return false;
    return memcmp(seen->packed, packed, entry->packed.size) == 0;
}

static bool recall(const Entry *entry, const unsigned char *packed, CodeFacts *facts) {
    for (size_t i = 0; i < REMEMBERED; i++) {
        if (is_same(&recent[i], entry, packed)) {
            *facts = recent[i].facts;
            return true;
        }
    }
    return false;
}

static void remember(const Entry *entry, const unsigned char *packed, CodeFacts facts) {
    static size_t next;
    recent[next].entry = *entry;
    recent[next].facts = facts;
    memcpy(recent[next].packed, packed, entry->packed.size);
    next = (next + 1) % REMEMBERED;
}

static bool facts_of_cubin(Blob bytes, CodeFacts *facts) {
    ElfFile cubin;
    Damage damage;
    bool ok = elf_open(&cubin, bytes, &damage);
    if (ok)
        *facts = cubin_facts(&cubin);
    elf_close(&cubin);
    return ok;
}

static bool read_facts(const Entry *entry, CodeFacts *facts) {
    unsigned char *bytes = unpack_entry(entry);
    if (!bytes)
        return false;
    bool ok;
    if (entry->kind == ENTRY_PTX)
        ok = ptx_facts((const char *)bytes, facts);
    else
        ok = facts_of_cubin(blob_in_memory(bytes, entry->unpacked_size), facts);
    free(bytes);
    return ok;
}

bool entry_facts(const Entry *entry, CodeFacts *facts) {
    if (entry->packed.size > LARGEST_STUB)
        return read_facts(entry, facts);
    unsigned char packed[LARGEST_STUB];
    if (!blob_read(entry->packed, 0, packed, entry->packed.size))
        return false;
    if (recall(entry, packed, facts))
        return true;
    Entry loaded = *entry;
    loaded.packed = blob_in_memory(packed, entry->packed.size);
    if (!read_facts(&loaded, facts))
        return false;
    remember(entry, packed, *facts);
    return true;
}
