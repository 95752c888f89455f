#include "binary/reading.h"

#include "binary/code_facts.h"
#include "binary/index.h"
#include "binary/shapes.h"
#include "binary/unpack.h"
#include "model/toolkit.h"

#include <inttypes.h>

enum { LARGEST_INSPECTED = 16 << 20, PTX_START_SIZE = 4 << 20 };

typedef enum { CONTENT_NONE, CONTENT_SOME, CONTENT_DAMAGED } Content;

static bool record_damage(Reading *reading, Damage damage) {
    if (!reading->damage)
        reading->damage = text_format("damaged at offset %" PRIu64 " (0x%" PRIx64 "): %s",
                                      damage.offset, damage.offset, damage.what);
    return false;
}

bool reading_damaged(Reading *reading, Blob blob, uint64_t offset, const char *what) {
    return record_damage(reading, (Damage){what, blob.start + offset});
}

static void note_toolkit(Reading *reading, Version toolkit) {
    reading->file.toolkit = version_newer(reading->file.toolkit, toolkit);
}

// A cubin tells the toolkit, and the smallest is the quickest to look into.
static bool is_better_sample(const Entry *a, const Entry *b) {
    if (a->kind != b->kind)
        return a->kind == ENTRY_CUBIN;
    return a->unpacked_size < b->unpacked_size;
}

static const Entry *sample_of(const Container *container) {
    const Entry *sample = NULL;
    for (size_t i = 0; i < container->entry_count; i++) {
        const Entry *entry = &container->entries[i];
        if (entry->code_count && (!sample || is_better_sample(entry, sample)))
            sample = entry;
    }
    return sample;
}

static bool can_inspect(Reading *reading, const Entry *entry) {
    if (entry->unpacked_size > LARGEST_INSPECTED || entry->packed.size > LARGEST_INSPECTED)
        return false;
    if (entry->packing == PACKING_ZSTD && !unpack_has_zstd()) {
        reading->file.lacked_zstd = true;
        return false;
    }
    return entry->packing != PACKING_OBFUSCATED;
}

// Looks inside one entry where that can tell something: whether the container is a stub, or, once
// for each file, which toolkit built it. What cannot be looked into counts as holding kernels.
static Content inspect(Reading *reading, const Container *container, Damage *damage) {
    if (container->entry_count == 0)
        return CONTENT_NONE;
    const Entry *sample = sample_of(container);
    if (!sample)
        return CONTENT_SOME;
    bool may_be_stub = container->role != ROLE_DATA && sample->unpacked_size <= LARGEST_STUB;
    bool may_tell_toolkit = sample->kind == ENTRY_CUBIN && !reading->saw_cubin_toolkit;
    if (!(may_be_stub || may_tell_toolkit) || !can_inspect(reading, sample))
        return CONTENT_SOME;

    CodeFacts facts;
    if (!entry_facts(sample, &facts)) {
        damage_at(damage, sample->packed, 0, "the code in a fat binary entry cannot be read");
        return CONTENT_DAMAGED;
    }
    if (sample->kind == ENTRY_CUBIN)
        reading->saw_cubin_toolkit = true;
    note_toolkit(reading, facts.toolkit);
    if (facts.has_content || container->role == ROLE_DATA)
        return CONTENT_SOME;
    return CONTENT_NONE;
}

static bool add_container(Reading *reading, const Container *container, Damage *damage) {
    Content content = inspect(reading, container, damage);
    if (content == CONTENT_DAMAGED)
        return false;
    if (content == CONTENT_NONE) {
        if (container->role == ROLE_LINKED)
            reading->empty_links++;
        return true;
    }
    for (size_t i = 0; i < container->entry_count; i++)
        if (container->entries[i].code_count == 0)
            reading->file.unread_entries++;
    Codes codes = container_codes(container);
    FOR_EACH (code, codes)
        if (version_known(code->ptx) && !reading->file.is_bare)
            note_toolkit(reading, release_first_with_ptx(code->ptx));
    if (!shapes_add(&reading->file.shapes, container->role, codes))
        return damage_at(damage, container->bytes, 0,
                         "the file holds more different sets of targets than any real one");
    reading->containers++;
    return true;
}

static void add_containers(Reading *reading, Index *index, Damage *damage) {
    size_t before = reading->containers;
    const Container *container;
    while ((container = index_next(index, damage)))
        if (!add_container(reading, container, damage))
            return;
    if (damage->what || reading->containers > before)
        return;
    // Among ordinary data, what turns out not to be code is no damage.
    Damage only_data;
    while ((container = index_next_in_data(index)))
        add_container(reading, container, &only_data);
}

static void read_containers(Reading *reading, Blob file, BinaryKind kind, Damage *damage) {
    Index *index = index_open(file, kind, damage);
    if (!index)
        return;
    add_containers(reading, index, damage);
    index_close(index);
}

// For a file that is one cubin or one piece of PTX.
static void add_lone_code(Reading *reading, const CodeFacts *facts, Blob file) {
    Code code = facts->code;
    code.size = file.size;
    note_toolkit(reading, facts->toolkit);
    if (facts->has_content)
        shapes_add(&reading->file.shapes, ROLE_LOADED, (Codes){&code, 1, 1});
}

static void read_cubin(Reading *reading, Blob file, Damage *damage) {
    ElfFile cubin;
    if (elf_open(&cubin, file, damage)) {
        CodeFacts facts = cubin_facts(&cubin);
        if (capability_valid(facts.code.target.cc))
            add_lone_code(reading, &facts, file);
        else
            damage_at(damage, file, ELF_FLAGS_FIELD, "the cubin names no architecture");
    }
    elf_close(&cubin);
}

static void read_ptx(Reading *reading, Blob file, Damage *damage) {
    Blob start = file;
    if (start.size > PTX_START_SIZE)
        start.size = PTX_START_SIZE;
    char *text = (char *)blob_load(start);
    CodeFacts facts;
    if (text && ptx_facts(text, &facts)) {
        if (start.size < file.size)
            facts.has_content = true;
        add_lone_code(reading, &facts, file);
    } else {
        damage_at(damage, file, 0, "PTX must start with .version and .target");
    }
    free(text);
}

bool binary_read(Reading *reading, Blob bytes, BinaryKind kind) {
    Damage damage = {0};
    if (kind == BINARY_FATBIN || kind == BINARY_PTX)
        reading->file.is_bare = true;
    if (kind == BINARY_CUBIN)
        read_cubin(reading, bytes, &damage);
    else if (kind == BINARY_PTX)
        read_ptx(reading, bytes, &damage);
    else
        read_containers(reading, bytes, kind, &damage);
    if (damage.what)
        return record_damage(reading, damage);
    return true;
}

void reading_finish(Reading *reading) {
    bool has_pieces = false;
    bool has_link = false;
    FOR_EACH (shape, reading->file.shapes) {
        if (shape->role == ROLE_RELOCATABLE && shape->codes.count)
            has_pieces = true;
        if (shape->role == ROLE_LINKED)
            has_link = true;
    }
    // Intermediate code alone is only a gap where the driver would have to link it.
    Shapes kept = {0};
    FOR_EACH (shape, reading->file.shapes)
        if (shape->codes.count || (shape->role == ROLE_RELOCATABLE && has_link))
            VEC_PUSH(kept, *shape);
    // An empty link result is a stub in most programs, but the whole result of linking PTX alone.
    if (has_pieces && !has_link && reading->empty_links)
        VEC_PUSH(kept, (Shape){.role = ROLE_LINKED, .count = 1});
    reading->file.shapes = kept;
}
