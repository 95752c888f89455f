#include "core/model/target.h"

static const char *const SUFFIXES[] = {
    [VARIANT_PLAIN] = "",
    [VARIANT_FAMILY] = "f",
    [VARIANT_SPECIFIC] = "a",
};

// Completes the target of a capability whose text ends at `rest`, where a suffix may follow.
static bool finish_scan(Capability cc, const char *rest, const char **cursor, Target *target) {
    if (!capability_valid(cc))
        return false;
    *target = (Target){CODE_CUBIN, cc, VARIANT_PLAIN};
    if (is_one_of(*rest, "af"))
        target->variant = *rest++ == 'a' ? VARIANT_SPECIFIC : VARIANT_FAMILY;
    *cursor = rest;
    return true;
}

bool target_scan(const char **cursor, Target *target) {
    const char *rest = *cursor;
    int number;
    return text_scan_number(&rest, &number) &&
           finish_scan(capability_from_number(number), rest, cursor, target);
}

bool target_scan_dotted(const char **cursor, Target *target) {
    const char *rest = *cursor;
    Version number;
    return version_scan(&rest, &number) &&
           finish_scan((Capability){number.major, number.minor}, rest, cursor, target);
}

bool target_parse(const char *name, Target *target) {
    CodeKind kind = CODE_PTX;
    const char *number = text_after(name, "compute_");
    if (!number) {
        kind = CODE_CUBIN;
        number = text_after(name, "sm_");
    }
    if (!number || !target_scan(&number, target) || *number)
        return false;
    target->kind = kind;
    return true;
}

Target target_as(Target target, CodeKind kind) {
    target.kind = kind;
    return target;
}

const char *target_name(Target target) {
    if (target.kind == CODE_PTX)
        return text_format("compute_%s", target_number(target));
    return text_format("sm_%s", target_number(target));
}

const char *target_number(Target target) {
    return text_format("%d%s", capability_number(target.cc), SUFFIXES[target.variant]);
}

const char *target_dotted(Target target) {
    return text_format("%s%s", capability_text(target.cc), SUFFIXES[target.variant]);
}

int target_compare(Target a, Target b) {
    if (capability_compare(a.cc, b.cc))
        return capability_compare(a.cc, b.cc);
    if (a.variant != b.variant)
        return (int)a.variant - (int)b.variant;
    return (int)a.kind - (int)b.kind;
}

bool targets_clash(Target a, Target b) {
    if (a.kind != CODE_CUBIN || b.kind != CODE_CUBIN || capability_compare(a.cc, b.cc) != 0)
        return false;
    if (a.variant == VARIANT_SPECIFIC || b.variant == VARIANT_SPECIFIC)
        return false;
    return a.variant != b.variant;
}

bool targets_contain(Targets targets, Target target) {
    FOR_EACH (member, targets)
        if (target_compare(*member, target) == 0)
            return true;
    return false;
}

void targets_add(Targets *targets, Target target) {
    if (targets_contain(*targets, target))
        return;
    VEC_PUSH(*targets, target);
    size_t place = targets->count - 1;
    for (; place && target_compare(targets->items[place - 1], target) > 0; place--)
        targets->items[place] = targets->items[place - 1];
    targets->items[place] = target;
}

void targets_add_all(Targets *targets, Targets more) {
    FOR_EACH (target, more)
        targets_add(targets, *target);
}

Targets targets_of_kind(Targets targets, CodeKind kind) {
    Targets chosen = {0};
    FOR_EACH (target, targets)
        if (target->kind == kind)
            VEC_PUSH(chosen, *target);
    return chosen;
}

Targets targets_as(Targets targets, CodeKind kind) {
    Targets changed = {0};
    FOR_EACH (target, targets)
        targets_add(&changed, target_as(*target, kind));
    return changed;
}

Strings targets_names(Targets targets) {
    Strings names = {0};
    FOR_EACH (target, targets)
        VEC_PUSH(names, target_name(*target));
    return names;
}

const char *targets_text(Targets targets) {
    if (!targets.count)
        return "nothing";
    return strings_join(targets_names(targets), " ");
}

Targets targets_from_text(const char *text) {
    Targets targets = {0};
    Target target;
    Strings names = text_words(text, BLANKS);
    FOR_EACH (name, names)
        if (target_parse(*name, &target))
            targets_add(&targets, target);
    return targets;
}

Targets targets_for_future_gpus(Targets targets) {
    enum { THOR_MAJOR = 11, DESKTOP_BRANCH_MAJOR = 12 };
    Capability top = {0};
    Capability top_below_thor = {0};
    FOR_EACH (target, targets) {
        if (target->variant != VARIANT_PLAIN)
            continue;
        if (capability_compare(target->cc, top) > 0)
            top = target->cc;
        if (target->cc.major < THOR_MAJOR && capability_compare(target->cc, top_below_thor) > 0)
            top_below_thor = target->cc;
    }
    Targets ptx = {0};
    if (capability_valid(top))
        targets_add(&ptx, (Target){CODE_PTX, top, VARIANT_PLAIN});
    if (top.major == DESKTOP_BRANCH_MAJOR && capability_valid(top_below_thor))
        targets_add(&ptx, (Target){CODE_PTX, top_below_thor, VARIANT_PLAIN});
    return ptx;
}
