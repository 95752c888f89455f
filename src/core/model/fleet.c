#include "core/model/fleet.h"

static const struct {
    const char *name;
    const char *spellings;
} PROCESSORS[] = {
    {"amd64", "amd64 x86_64 x86-64 x64"},
    {"arm64", "arm64 aarch64 sbsa"},
    {"ppc64le", "ppc64le"},
};

Version group_level(const Group *group) {
    if (version_known(group->cuda) || !group->driver.count || architecture_of(group->cc)->tegra)
        return group->cuda;
    return release_level_of(group->driver);
}

const char *group_describe(const Group *group) {
    const char *cc = capability_text(group->cc);
    if (group->range && !text_equal(group->name, group->range->name))
        return text_format("capability %s of %s", cc, group->range->name);
    if (group->gpu && !text_equal_nocase(group->gpu, group->name))
        return text_format("%s (%s, %s)", group->name, group->gpu, cc);
    if (text_equal(group->name, cc))
        return text_format("capability %s", cc);
    return text_format("%s (%s)", group->name, cc);
}

const char *group_describe_driver(const Group *group) {
    const char *level = version_text(group_level(group));
    if (group->driver.count && level)
        return text_format("driver %s (CUDA %s)", group->driver.text, level);
    if (group->driver.count)
        return text_format("driver %s", group->driver.text);
    if (level)
        return text_format("a driver at CUDA %s", level);
    return "an unknown driver";
}

const char *processor_of_platform(const char *platform) {
    Strings parts = text_words(text_lower(platform), "/");
    FOR_EACH (part, parts)
        for (size_t i = 0; i < COUNT_OF(PROCESSORS); i++)
            if (text_is_among(*part, PROCESSORS[i].spellings))
                return PROCESSORS[i].name;
    return NULL;
}

static bool is_named_bound(const GpuRange *range, Capability cc) {
    if (range->generation)
        return false;
    return capability_compare(cc, range->lowest) == 0 ||
           (range->states_highest && capability_compare(cc, range->highest) == 0);
}

static bool range_has_on_host(const GpuRange *range, Capability cc, const char *processor) {
    const char *hosts = architecture_of(cc)->hosts;
    return !*hosts || text_equal(hosts, processor) || is_named_bound(range, cc);
}

bool group_exists_on(const Group *group, const char *processor) {
    return !group->range || range_has_on_host(group->range, group->cc, processor);
}

bool group_is_stated_floor(const Group *group) {
    const GpuRange *range = group->range;
    return range && !range->generation && capability_compare(group->cc, range->lowest) == 0;
}

bool group_is_past_toolkit(const Group *group, Version toolkit) {
    if (!group->range || capability_compare(group->cc, group->range->lowest) <= 0)
        return false;
    return version_known(toolkit) &&
           version_compare(architecture_of(group->cc)->first, toolkit) > 0;
}

static bool range_spans(const GpuRange *range, Capability cc, const Toolkit *toolkit) {
    if (range->generation)
        return text_equal(architecture_of(cc)->generation, range->generation);
    Capability lowest = range->lowest;
    if (!capability_valid(lowest) && toolkit->targets.count)
        lowest = toolkit->targets.items[0].cc;
    return capability_compare(cc, lowest) >= 0 &&
           (!capability_valid(range->highest) || capability_compare(cc, range->highest) <= 0);
}

// Every capability that the range may hold, each as a plain cubin, in ascending order.
static Targets candidate_members(const GpuRange *range, const Toolkit *toolkit) {
    Targets all = {0};
    Architectures architectures = architectures_all();
    FOR_EACH (architecture, architectures)
        targets_add(&all, (Target){.cc = architecture->cc});
    FOR_EACH (target, toolkit->targets)
        targets_add(&all, (Target){.cc = target->cc});
    if (capability_valid(range->lowest))
        targets_add(&all, (Target){.cc = range->lowest});
    if (capability_valid(range->highest))
        targets_add(&all, (Target){.cc = range->highest});
    return all;
}

// A range's driver is the oldest to support. No GPU runs under a driver older than itself, so a
// newer member has the first driver that knows it.
static void raise_member_driver(Group *member) {
    const Architecture *architecture = architecture_of(member->cc);
    const Release *first = release_find(architecture->first);
    Version level = group_level(member);
    if (!first || !version_known(level) || version_compare(level, first->version) >= 0)
        return;
    member->cuda = (Version){0};
    member->driver = first->driver;
    if (architecture->tegra) {
        member->cuda = first->version;
        member->driver = (Driver){0};
    }
}

static void add_range_members(Fleet *fleet, const Group *whole, const char *processor,
                              const Toolkit *toolkit) {
    const GpuRange *range = whole->range;
    size_t count_before = fleet->count;
    Targets candidates = candidate_members(range, toolkit);
    FOR_EACH (candidate, candidates) {
        Capability cc = candidate->cc;
        if (!range_spans(range, cc, toolkit) || !range_has_on_host(range, cc, processor))
            continue;
        Group member = *whole;
        member.gpu = NULL;
        member.cc = cc;
        member.name = capability_text(cc);
        if (!text_equal(range->name, range->text))
            member.name = text_format("%s/%s", range->name, member.name);
        raise_member_driver(&member);
        VEC_PUSH(*fleet, member);
    }
    if (fleet->count == count_before + 1)
        VEC_LAST(*fleet)->name = range->name;
}

Fleet fleet_expand(Fleet fleet, const char *processor, const Toolkit *toolkit) {
    Fleet expanded = {0};
    FOR_EACH (group, fleet) {
        if (group->range && !capability_valid(group->cc))
            add_range_members(&expanded, group, processor, toolkit);
        else
            VEC_PUSH(expanded, *group);
    }
    return expanded;
}

// Members that are neighbours in the fleet are written as a run.
static const char *capabilities_of_fold(Fleet fleet, const GroupFold *fold) {
    const size_t *places = fold->members.items;
    Buffer text = {0};
    for (size_t first = 0; first < fold->members.count;) {
        size_t last = first;
        while (last + 1 < fold->members.count && places[last + 1] == places[last] + 1)
            last++;
        buffer_add_item(&text, " ", capability_text(fleet.items[places[first]].cc));
        if (last > first)
            buffer_printf(&text, "-%s", capability_text(fleet.items[places[last]].cc));
        first = last + 1;
    }
    return buffer_text(&text);
}

static void label_fold(Fleet fleet, GroupFold *fold) {
    const Group *first = &fleet.items[fold->members.items[0]];
    fold->capabilities = capabilities_of_fold(fleet, fold);
    fold->label = first->name;
    if (!first->range)
        return;
    size_t members = 0;
    FOR_EACH (group, fleet)
        if (group->range == first->range)
            members++;
    fold->label = first->range->name;
    if (fold->members.count < members)
        fold->label = text_format("%s (%s)", fold->label, fold->capabilities);
}

static GroupFold *fold_that_agrees(GroupFolds folds, Fleet fleet, Strings keys, size_t place) {
    const GpuRange *range = fleet.items[place].range;
    if (!range)
        return NULL;
    FOR_EACH (fold, folds) {
        size_t first = fold->members.items[0];
        if (fleet.items[first].range == range && text_equal(keys.items[first], keys.items[place]))
            return fold;
    }
    return NULL;
}

GroupFolds fleet_fold(Fleet fleet, Strings keys) {
    GroupFolds folds = {0};
    for (size_t place = 0; place < fleet.count; place++) {
        GroupFold *fold = fold_that_agrees(folds, fleet, keys, place);
        if (!fold) {
            VEC_PUSH(folds, (GroupFold){0});
            fold = VEC_LAST(folds);
        }
        VEC_PUSH(fold->members, place);
    }
    FOR_EACH (fold, folds)
        label_fold(fleet, fold);
    return folds;
}
