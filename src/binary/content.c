#include "binary/content.h"

#include "binary/code_facts.h"
#include "binary/unpack.h"

enum { LARGEST_INSPECTED = 16 << 20 };

// A cubin tells the toolkit, and the smallest is the quickest to look into.
static size_t choose_sample(const Container *container) {
    size_t sample = 0;
    for (size_t i = 1; i < container->code_count; i++) {
        CodeKind kind = container->codes[i].target.kind;
        bool is_better = kind == CODE_CUBIN;
        if (kind == container->codes[sample].target.kind)
            is_better = container->places[i].size < container->places[sample].size;
        if (is_better)
            sample = i;
    }
    return sample;
}

static bool can_look_into(const Container *container, size_t index, ContentNotes *notes) {
    const Entry *entry = container_entry_of(container, index);
    if (entry->packing == PACKING_OBFUSCATED)
        return false;
    if (entry->unpacked_size > LARGEST_INSPECTED || entry->packed.size > LARGEST_INSPECTED)
        return false;
    if (entry->packing == PACKING_ZSTD && !unpack_has_zstd()) {
        notes->lacked_zstd = true;
        return false;
    }
    return true;
}

static bool look_into(const Container *container, size_t index, CodeFacts *facts, Damage *damage) {
    if (code_facts_in_container(container, index, facts))
        return true;
    return damage_at(damage, container_entry_of(container, index)->packed, 0,
                     "the code in a fat binary entry cannot be read");
}

// One target holds nothing. Another may still hold kernels that a guard kept from that one.
static Content content_of_the_rest(const Container *container, size_t sample, ContentNotes *notes,
                                   Damage *damage) {
    for (size_t i = 0; i < container->code_count; i++) {
        if (i == sample)
            continue;
        if (!can_look_into(container, i, notes))
            return CONTENT_SOME;
        CodeFacts facts;
        if (!look_into(container, i, &facts, damage))
            return CONTENT_DAMAGED;
        if (facts.has_kernel)
            return CONTENT_SOME;
    }
    return CONTENT_NONE;
}

Content container_content(const Container *container, ContentNotes *notes, Damage *damage) {
    if (container->entry_count == 0)
        return CONTENT_NONE;
    if (container->code_count == 0)
        return CONTENT_SOME;
    size_t sample = choose_sample(container);
    bool is_cubin = container->codes[sample].target.kind == CODE_CUBIN;
    bool may_be_stub =
        container->role != ROLE_DATA && container->places[sample].size <= LARGEST_STUB;
    bool may_tell_toolkit = is_cubin && !notes->saw_cubin;
    if (!(may_be_stub || may_tell_toolkit) || !can_look_into(container, sample, notes))
        return CONTENT_SOME;

    CodeFacts facts;
    if (!look_into(container, sample, &facts, damage))
        return CONTENT_DAMAGED;
    if (is_cubin)
        notes->saw_cubin = true;
    notes->toolkit = version_newer(notes->toolkit, facts.toolkit);
    if (facts.has_content || !may_be_stub)
        return CONTENT_SOME;
    return content_of_the_rest(container, sample, notes, damage);
}
