#include "import/card_name.h"

#include "base/arena.h"
#include "model/gpu_name.h"

static Resolution resolve(const Aliases *aliases, const char *name) {
    if (!text_is_made_of(name, DIGITS) || aliases_find(aliases, name))
        return aliases_resolve(aliases, name);
    const Alias *as_written = aliases_find(aliases, text_format(NUMBER_PREFIX "%s", name));
    if (as_written)
        return as_written->resolution;
    return catalogue_resolve(name);
}

const Resolution *card_name_resolve(Survey *survey, const char *name) {
    static const Resolution unknown;
    if (!name)
        return &unknown;
    Resolution *resolution = map_get(&survey->names, name);
    if (!resolution) {
        resolution = arena_alloc(sizeof *resolution);
        *resolution = resolve(survey->aliases, name);
        map_set(&survey->names, name, resolution);
    }
    return resolution;
}

bool card_is_slice(const Card *card) {
    return card->name && gpu_name_has_mig_profile(card->name);
}

bool card_has_sibling_with(Survey *survey, const Node *node, const Card *card, Capability cc) {
    // A slice may have been cut from its sibling, so what fits one fits both.
    if (card_is_slice(card))
        return false;
    FOR_EACH (other, node->cards)
        if (other != card && other->input == card->input &&
            capability_same_chip(card_name_resolve(survey, other->name)->cc, cc))
            return true;
    return false;
}

bool card_is_alone(const Node *node, const Card *card) {
    FOR_EACH (other, node->cards)
        if (other != card && other->input == card->input)
            return false;
    return true;
}
