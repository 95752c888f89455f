#include "core/model/fleet.h"

#include "core/model/toolkit.h"

Version group_level(const Group *group) {
    if (version_known(group->cuda) || !group->driver.count || architecture_of(group->cc)->tegra)
        return group->cuda;
    return release_level_of(group->driver);
}

const char *group_describe(const Group *group) {
    const char *cc = capability_text(group->cc);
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

bool group_answers_to(const Group *group, Strings words) {
    FOR_EACH (word, words)
        if (text_equal(group->name, *word) || strings_contain(group->tags, *word))
            return true;
    return false;
}

Fleet fleet_select(Fleet fleet, Strings words) {
    Fleet selected = {0};
    FOR_EACH (group, fleet)
        if (group_answers_to(group, words))
            VEC_PUSH(selected, *group);
    return selected;
}

Strings fleet_words(Fleet fleet) {
    Strings words = {0};
    FOR_EACH (group, fleet) {
        VEC_PUSH(words, group->name);
        FOR_EACH (tag, group->tags)
            VEC_PUSH(words, *tag);
    }
    strings_sort_unique(&words);
    return words;
}
