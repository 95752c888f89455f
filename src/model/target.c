#include "model/target.h"

static const char *const SUFFIXES[] = {"", "f", "a"};

bool target_scan(const char **cursor, Target *target) {
    const char *text = *cursor;
    int number;
    if (!text_scan_number(&text, &number) || !capability_valid(capability_from_number(number)))
        return false;
    *target = (Target){CODE_CUBIN, capability_from_number(number), VARIANT_PLAIN};
    if (is_one_of(*text, "af"))
        target->variant = *text++ == 'a' ? VARIANT_SPECIFIC : VARIANT_FAMILY;
    *cursor = text;
    return true;
}

bool target_parse(const char *name, Target *target) {
    const char *ptx = text_after(name, "compute_");
    const char *number = ptx ? ptx : text_after(name, "sm_");
    if (!number || !target_scan(&number, target) || *number)
        return false;
    target->kind = ptx ? CODE_PTX : CODE_CUBIN;
    return true;
}

Target target_as(Target target, CodeKind kind) {
    target.kind = kind;
    return target;
}

const char *target_name(Target target) {
    return text_format("%s_%s", target.kind == CODE_PTX ? "compute" : "sm", target_number(target));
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
    return a.variant != b.variant ? (int)a.variant - (int)b.variant : (int)a.kind - (int)b.kind;
}

bool targets_clash(Target a, Target b) {
    return a.kind == CODE_CUBIN && b.kind == CODE_CUBIN && capability_compare(a.cc, b.cc) == 0 &&
           a.variant != b.variant && a.variant != VARIANT_SPECIFIC && b.variant != VARIANT_SPECIFIC;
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

Strings targets_names(Targets targets) {
    Strings names = {0};
    FOR_EACH (target, targets)
        VEC_PUSH(names, target_name(*target));
    return names;
}

const char *targets_text(Targets targets) {
    return targets.count ? strings_join(targets_names(targets), " ") : "nothing";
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
