#include "import/card_name.h"

#include "base/arena.h"
#include "model/gpu_name.h"

typedef struct {
    Resolution resolution;
    Strings cards;
} Meaning;

static Resolution resolve(const Aliases *aliases, const char *name) {
    if (!text_is_made_of(name, DIGITS) || aliases_find(aliases, name))
        return aliases_resolve(aliases, name);
    const Alias *as_written = aliases_find(aliases, text_format(NUMBER_PREFIX "%s", name));
    if (as_written)
        return as_written->resolution;
    return catalogue_resolve(name);
}

// Thousands of nodes share a few names, so each is looked up once.
static const Meaning *meaning_of(Survey *survey, const char *name) {
    Meaning *meaning = map_get(&survey->names, name);
    if (!meaning) {
        meaning = arena_alloc(sizeof *meaning);
        meaning->resolution = resolve(survey->aliases, name);
        meaning->cards = aliases_split(survey->aliases, name);
        map_set(&survey->names, name, meaning);
    }
    return meaning;
}

const Resolution *card_name_resolve(Survey *survey, const char *name) {
    static const Resolution unknown;
    if (!name)
        return &unknown;
    return &meaning_of(survey, name)->resolution;
}

Strings card_name_split(Survey *survey, const char *name) {
    return meaning_of(survey, name)->cards;
}

bool card_is_slice(const Card *card) {
    return card->name && gpu_name_has_mig_profile(card->name);
}

bool card_has_sibling_with(Survey *survey, const Node *node, const Card *card, Capability cc) {
    // A slice may have been cut from its sibling, so what fits one fits both.
    if (card_is_slice(card))
        return false;
    FOR_EACH (other, node->cards)
        if (other != card && other->view == card->view &&
            capability_same_chip(card_name_resolve(survey, other->name)->cc, cc))
            return true;
    return false;
}

bool card_is_alone(const Node *node, const Card *card) {
    FOR_EACH (other, node->cards)
        if (other != card && other->view == card->view)
            return false;
    return true;
}
