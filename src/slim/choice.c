#include "slim/choice.h"

#include "base/embedded.h"
#include "model/slimmed.h"

enum { COLUMN_LIBRARY, COLUMN_PROVEN_ON, COLUMN_COUNT };

static bool is_proven_for(const char *capabilities, Fleet fleet) {
    FOR_EACH (group, fleet)
        if (!text_is_among(capability_text(group->cc), capabilities))
            return false;
    return true;
}

Reach choice_reach(const char *name, Fleet fleet) {
    Rows rows = embedded_table("data/slim-libraries.tsv", COLUMN_COUNT);
    FOR_EACH (row, rows) {
        const char *rest = text_after(name, row->items[COLUMN_LIBRARY]);
        bool is_that_library = rest && (*rest == '\0' || *rest == '.');
        if (is_that_library && is_proven_for(row->items[COLUMN_PROVEN_ON], fleet))
            return REACH_THOROUGH;
    }
    return REACH_USUAL;
}

const Container *next_within_reach(Index *index, Reach reach) {
    Damage damage = {0};
    const Container *container = index_next(index, &damage);
    if (container || damage.what || reach == REACH_USUAL)
        return container;
    return index_next_in_data(index);
}

static void keep_code(Choice *choice, const Container *container, size_t code_index) {
    choice->keeps[container_entry_of(container, code_index) - container->entries] = true;
}

// Of several entries for one target, nothing tells which the driver takes.
static void keep_target(Choice *choice, const Container *container, Target target) {
    for (size_t i = 0; i < container->code_count; i++)
        if (target_compare(container->codes[i].target, target) == 0)
            keep_code(choice, container, i);
}

static void keep_for_group(Choice *choice, const Container *container, Targets targets,
                           const Group *group) {
    for (size_t i = 0; i < container->code_count; i++)
        if (compat_may_choose(container_codes(container), i, group))
            keep_target(choice, container, container->codes[i].target);
    // A driver that passes over the best code today will load it once it is upgraded.
    Target best;
    if (slimmed_first_choice(targets, group->cc, &best))
        keep_target(choice, container, best);
}

static bool is_ptx_for_the_future(Target target, const Policy *policy) {
    if (target.kind != CODE_PTX || policy->ptx == PTX_NONE)
        return false;
    if (policy->ptx == PTX_HIGHEST)
        return target.variant == VARIANT_PLAIN;
    if (target.variant != VARIANT_PLAIN)
        return target_compare(target, policy->ptx_target) == 0;
    return capability_compare(target.cc, policy->ptx_target.cc) <= 0;
}

static void keep_for_the_future(Choice *choice, const Container *container, Targets targets,
                                const Policy *policy) {
    const Target *highest = NULL;
    FOR_EACH (target, targets)
        if (is_ptx_for_the_future(*target, policy))
            highest = target;
    if (highest)
        keep_target(choice, container, *highest);
}

void choice_make(Choice *choice, const Container *container, const Needs *needs) {
    for (size_t i = 0; i < container->entry_count; i++) {
        const Entry *entry = &container->entries[i];
        choice->keeps[i] = entry->code_count == 0 || entry->kind == ENTRY_TILE_IR;
    }
    Targets targets = codes_targets(container_codes(container));
    FOR_EACH (group, needs->fleet)
        keep_for_group(choice, container, targets, group);
    keep_for_the_future(choice, container, targets, needs->policy);
}

void choice_keep_runnable(Choice *choice, const Container *container, Fleet fleet) {
    for (size_t i = 0; i < container->code_count; i++) {
        Target target = container->codes[i].target;
        FOR_EACH (group, fleet)
            if (target.kind == CODE_CUBIN && compat_target_fits(target, group->cc))
                keep_code(choice, container, i);
    }
}

void choice_keep_one(Choice *choice, const Container *container) {
    const Entry *smallest = NULL;
    for (size_t i = 0; i < container->entry_count; i++) {
        const Entry *entry = &container->entries[i];
        if (entry->kind != ENTRY_CUBIN && entry->kind != ENTRY_PTX)
            continue;
        if (choice->keeps[i])
            return;
        if (!smallest || entry->payload_size < smallest->payload_size)
            smallest = entry;
    }
    if (smallest)
        choice->keeps[smallest - container->entries] = true;
}
