// From the groups as they were stated to groups with a capability.
#include "inventory/inventory.h"

// A stated capability settles a name that is unknown or ambiguous, but may not contradict one.
static bool resolve_group(const Aliases *aliases, const StatedGroup *stated, Group *group,
                          Diagnostics *diags) {
    Resolution resolution = aliases_resolve(aliases, group->gpu);
    const Alias *alias = aliases_find(aliases, group->gpu);
    bool has_cc = capability_valid(group->cc);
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

Fleet inventory_resolve(const Inventory *inventory, Diagnostics *diags) {
    Fleet fleet = {0};
    FOR_EACH (stated, inventory->groups) {
        Group group = stated->group;
        if (group.gpu && !resolve_group(&inventory->aliases, stated, &group, diags))
            continue;
        if (!group.name || !*group.name)
            group.name = default_name(&group);
        VEC_PUSH(fleet, group);
    }
    return fleet;
}
