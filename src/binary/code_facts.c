#include "binary/code_facts.h"

#include "binary/unpack.h"
#include "os/bytes.h"

enum { REMEMBERED = 32, PTX_START_SIZE = 4 << 20 };

// One code in an entry.
typedef struct {
    Entry entry;
    Place place;
    CodeKind kind;
} Piece;

// A large library repeats a few small entries thousands of times, so their facts are kept.
typedef struct {
    Piece piece;
    CodeFacts facts;
    unsigned char packed[LARGEST_STUB];
} Remembered;

static Remembered recent[REMEMBERED];

static bool facts_of_cubin(Blob image, CodeFacts *facts) {
    ElfFile cubin;
    Damage damage;
    bool ok = elf_open(&cubin, image, &damage);
    if (ok)
        *facts = cubin_facts(&cubin);
    elf_close(&cubin);
    return ok;
}

static bool facts_of_ptx(Blob image, CodeFacts *facts) {
    bool is_long = image.size > PTX_START_SIZE;
    if (is_long)
        image.size = PTX_START_SIZE;
    char *text = (char *)blob_load(image);
    bool ok = text && ptx_facts(text, facts);
    free(text);
    if (is_long)
        facts->has_content = true;
    return ok;
}

bool code_facts_of_image(Blob image, CodeKind kind, CodeFacts *facts) {
    if (kind == CODE_PTX)
        return facts_of_ptx(image, facts);
    return facts_of_cubin(image, facts);
}

static bool is_same(const Piece *a, const Piece *b) {
    if (a->kind != b->kind || a->entry.kind != b->entry.kind)
        return false;
    if (a->place.offset != b->place.offset || a->place.size != b->place.size)
        return false;
    return a->entry.packing == b->entry.packing && a->entry.packed.size == b->entry.packed.size &&
           a->entry.unpacked_size == b->entry.unpacked_size;
}

static bool recall(const Piece *piece, const unsigned char *packed, CodeFacts *facts) {
    for (size_t i = 0; i < REMEMBERED; i++) {
        const Remembered *seen = &recent[i];
        if (is_same(&seen->piece, piece) &&
            memcmp(seen->packed, packed, piece->entry.packed.size) == 0) {
            *facts = seen->facts;
            return true;
        }
    }
    return false;
}

static void remember(const Piece *piece, const unsigned char *packed, CodeFacts facts) {
    static size_t next;
    recent[next].piece = *piece;
    recent[next].facts = facts;
    memcpy(recent[next].packed, packed, piece->entry.packed.size);
    next = (next + 1) % REMEMBERED;
}

// Tile IR is not decoded, but the names of its kernels stand in it as plain text.
static CodeFacts facts_of_tile_ir(const unsigned char *bytes, size_t size) {
    bool has_kernel = !bytes_find(bytes, size, TILE_PLACEHOLDER, strlen(TILE_PLACEHOLDER));
    return (CodeFacts){.has_content = has_kernel, .has_kernel = has_kernel};
}

static bool facts_of_unpacked(const Piece *piece, const unsigned char *bytes, CodeFacts *facts) {
    if (piece->entry.kind == ENTRY_TILE_IR) {
        *facts = facts_of_tile_ir(bytes, piece->place.size);
        return true;
    }
    Blob image = blob_in_memory(bytes + piece->place.offset, piece->place.size);
    return code_facts_of_image(image, piece->kind, facts);
}

static bool read_facts(const Piece *piece, CodeFacts *facts) {
    Unpacker unpacker = {0};
    const unsigned char *bytes = unpack_whole(&unpacker, &piece->entry);
    bool ok = bytes && facts_of_unpacked(piece, bytes, facts);
    unpacker_release(&unpacker);
    return ok;
}

bool code_facts_in_container(const Container *container, size_t index, CodeFacts *facts) {
    Piece piece = {*container_entry_of(container, index), container->places[index],
                   container->codes[index].target.kind};
    size_t size = piece.entry.packed.size;
    if (size == 0 || size > LARGEST_STUB)
        return read_facts(&piece, facts);
    unsigned char packed[LARGEST_STUB];
    if (!blob_read(piece.entry.packed, 0, packed, size))
        return false;
    if (recall(&piece, packed, facts))
        return true;
    piece.entry.packed = blob_in_memory(packed, size);
    if (!read_facts(&piece, facts))
        return false;
    remember(&piece, packed, *facts);
    return true;
}
