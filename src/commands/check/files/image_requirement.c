#include "commands/check/files/image_requirement.h"

#include "core/model/compat.h"
#include "core/names/catalogue.h"

#define OPERATOR_CHARACTERS "=!<>"

static bool read_condition_key(const char *name, HookConditionKey *key) {
    static const char *const NAMES[] = {
        [KEY_CUDA] = "cuda", [KEY_DRIVER] = "driver", [KEY_ARCH] = "arch", [KEY_BRAND] = "brand"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (text_equal_nocase(name, NAMES[i])) {
            *key = (HookConditionKey)i;
            return true;
        }
    }
    return false;
}

static bool is_dotted_version(const char *text) {
    Strings parts = text_fields(text, '.');
    int number;
    FOR_EACH (part, parts)
        if (!text_to_number(*part, &number))
            return false;
    return parts.count > 0;
}

static bool read_condition(const char *text, HookCondition *condition) {
    const char *name = text_until(text, OPERATOR_CHARACTERS);
    const char *rest = text + strlen(name);
    const char *relation = text_slice(rest, strspn(rest, OPERATOR_CHARACTERS));
    condition->value = rest + strlen(relation);
    if (!read_condition_key(name, &condition->key) || !*condition->value)
        return false;
    if (!*relation || !text_is_among(relation, "= != < <= > >="))
        return false;
    condition->if_less = text_is_among(relation, "< <= !=");
    condition->if_equal = text_is_among(relation, "= <= >=");
    condition->if_greater = text_is_among(relation, "> >= !=");
    if (condition->key == KEY_BRAND)
        return text_is_among(relation, "= !=");
    return is_dotted_version(condition->value);
}

Requirement requirement_read(const char *text) {
    Requirement requirement = {0};
    Strings alternatives = text_words(text, " ");
    FOR_EACH (alternative, alternatives) {
        HookConditions conditions = {0};
        Strings texts = text_words(*alternative, ",");
        FOR_EACH (each, texts) {
            HookCondition condition = {0};
            if (!read_condition(*each, &condition))
                return (Requirement){.malformed = *each};
            VEC_PUSH(conditions, condition);
        }
        VEC_PUSH(requirement.alternatives, conditions);
    }
    return requirement;
}

static Truth truth_of(bool holds) {
    return holds ? TRUTH_TRUE : TRUTH_FALSE;
}

// Reads the next part of a version, which is 0 past its end.
static int next_version_part(const char **cursor) {
    int part = 0;
    text_scan_number(cursor, &part);
    if (**cursor)
        (*cursor)++;
    return part;
}

static Truth test_dotted_version(const char *actual, const HookCondition *condition) {
    const char *wanted = condition->value;
    while (*actual || *wanted) {
        int actual_part = next_version_part(&actual);
        int wanted_part = next_version_part(&wanted);
        if (actual_part < wanted_part)
            return truth_of(condition->if_less);
        if (actual_part > wanted_part)
            return truth_of(condition->if_greater);
    }
    return truth_of(condition->if_equal);
}

// A driver that is stated as 535 may be any of that branch, all of which lie above 535.0.
static Truth test_driver(const HookCondition *condition, Driver driver) {
    if (!driver.count)
        return TRUTH_UNKNOWN;
    if (driver.count > 1)
        return test_dotted_version(driver.text, condition);
    const char *wanted = condition->value;
    if (next_version_part(&wanted) == driver.parts[0] && next_version_part(&wanted) > 0)
        return TRUTH_UNKNOWN;
    return test_dotted_version(text_format("%d.1", driver.parts[0]), condition);
}

// The hook asks the host's driver, so a level that a compatibility package raised does not count.
static Truth test_level(const HookCondition *condition, const Group *group) {
    Group host = *group;
    Version wanted = {0};
    const char *cursor = condition->value;
    wanted.major = next_version_part(&cursor);
    wanted.minor = next_version_part(&cursor);
    if (host.driver.count)
        host.cuda = (Version){0};
    if (compat_driver_assumed(&host, wanted))
        host = *group;
    if (compat_driver_assumed(&host, wanted))
        return TRUTH_UNKNOWN;
    return test_dotted_version(version_text(group_level(&host)), condition);
}

static Truth test_brand(const HookCondition *condition, const char *brand) {
    if (!brand)
        return TRUTH_UNKNOWN;
    return truth_of(text_equal_nocase(brand, condition->value) == condition->if_equal);
}

static Truth test_condition(const HookCondition *condition, const Group *group, const char *brand) {
    switch (condition->key) {
    case KEY_CUDA:
        return test_level(condition, group);
    case KEY_DRIVER:
        return test_driver(condition, group->driver);
    case KEY_ARCH:
        return test_dotted_version(capability_text(group->cc), condition);
    case KEY_BRAND:
        break;
    }
    return test_brand(condition, brand);
}

static Truth holds_for_brand(const Requirement *requirement, const Group *group,
                             const char *brand) {
    Truth any = truth_of(!requirement->alternatives.count);
    FOR_EACH (conditions, requirement->alternatives) {
        Truth all = TRUTH_TRUE;
        FOR_EACH (condition, *conditions) {
            Truth truth = test_condition(condition, group, brand);
            if (truth < all)
                all = truth;
        }
        if (all > any)
            any = all;
    }
    return any;
}

Truth requirement_holds(const Requirement *requirement, const Group *group) {
    Strings brands = product_line_of(group).brands;
    if (!brands.count)
        return holds_for_brand(requirement, group, NULL);
    Truth truth = holds_for_brand(requirement, group, brands.items[0]);
    FOR_EACH (brand, brands)
        if (holds_for_brand(requirement, group, *brand) != truth)
            return TRUTH_UNKNOWN;
    return truth;
}
