// From the groups as they were stated to groups with a capability.
#include "inventory/inventory.h"

// A stated capability settles a name that is unknown or ambiguous, but may not contradict one.
static bool resolve_group(const Aliases *aliases, const StatedGroup *stated, Group *group,
                          Diagnostics *diags) {
    Resolution resolution = aliases_resolve(aliases, group->gpu);
    const Alias *alias = aliases_find(aliases, group->gpu);
    bool has_cc = capability_valid(group->cc);
    if (alias && alias->is_faulty)
        return false;
    if (resolution.outcome == NAME_FOREIGN && alias) {
        diag_note(diags, "not-nvidia", "skipped '%s': its alias says that it is no NVIDIA GPU",
                  text_excerpt(group->gpu))
            ->place = stated->gpu_place;
        return false;
    }
    if (resolution.outcome == NAME_FOREIGN || (!has_cc && resolution.outcome != NAME_RESOLVED)) {
        aliases_report_unresolved(group->gpu, &resolution, stated->gpu_place, diags);
        return false;
    }
    if (has_cc && !resolution_allows(&resolution, group->cc)) {
        diag_bad_input(diags, stated->gpu_place,
                       text_format("gpu and cc contradict each other: '%s' is %s, not %s",
                                   text_excerpt(group->gpu),
                                   resolution_candidates_text(&resolution),
                                   capability_text(group->cc)),
                       "correct one of them, or leave cc out");
        return false;
    }
    if (!has_cc)
        group->cc = resolution.cc;
    return true;
}

static const char *default_name(const Group *group) {
    if (group->gpu && *group->gpu)
        return group->gpu;
    return capability_text(group->cc);
}

static void add_group(Fleet *fleet, Group group) {
    if (!group.name || !*group.name)
        group.name = default_name(&group);
    VEC_PUSH(*fleet, group);
}

static bool any_card_allows(const Aliases *aliases, Strings cards, Capability cc) {
    FOR_EACH (card, cards) {
        Resolution resolution = aliases_resolve(aliases, *card);
        if (resolution_allows(&resolution, cc))
            return true;
    }
    return false;
}

// Each card of "A100 + T4" becomes a group. A stated capability is that of the cards that can have
// it, and the stated count is not known to be any one card's.
static void add_each_card(Fleet *fleet, const Aliases *aliases, const StatedGroup *stated,
                          Strings cards, Diagnostics *diags) {
    bool cc_fits_a_card = any_card_allows(aliases, cards, stated->group.cc);
    FOR_EACH (card, cards) {
        Resolution resolution = aliases_resolve(aliases, *card);
        if (resolution.outcome == NAME_FOREIGN) {
            Diagnostic *note = diag_note(diags, "not-nvidia", "skipped '%s': it is no NVIDIA GPU",
                                         text_excerpt(*card));
            note->place = stated->gpu_place;
            continue;
        }
        Group group = stated->group;
        group.gpu = *card;
        group.count = 0;
        if (text_equal(stated->group.name, stated->group.gpu))
            group.name = *card;
        if (cc_fits_a_card && !resolution_allows(&resolution, group.cc))
            group.cc = (Capability){0};
        if (resolve_group(aliases, stated, &group, diags))
            add_group(fleet, group);
    }
}

Fleet inventory_resolve(const Inventory *inventory, Diagnostics *diags) {
    Fleet fleet = {0};
    FOR_EACH (stated, inventory->groups) {
        Group group = stated->group;
        Strings cards = aliases_split(&inventory->aliases, text_or(group.gpu, ""));
        if (cards.count > 1)
            add_each_card(&fleet, &inventory->aliases, stated, cards, diags);
        else if (!group.gpu || resolve_group(&inventory->aliases, stated, &group, diags))
            add_group(&fleet, group);
    }
    return fleet;
}
