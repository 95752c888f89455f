#include "import/survey_resolve.h"

#include "base/arena.h"
#include "model/gpu_name.h"
#include "model/hostlist.h"

// What one word of a node's features says.
typedef struct {
    Resolution resolution;
    Capability exact;    // GPU_CC:8.0
    Capability at_least; // cc80: some sites give a node every number that it can run
} Clue;

static Clue read_clue(const Survey *survey, const char *word) {
    const char *lower = text_lower(word);
    const Alias *alias = aliases_find(survey->aliases, word);
    Clue clue = {0};
    if (text_starts(lower, "gpu_cc"))
        clue.exact = capability_of(lower);
    else if (text_starts(lower, "cc"))
        clue.at_least = capability_of(lower + strlen("cc") + is_one_of(lower[2], "_-"));
    else if (text_starts(lower, "sm") || text_starts(lower, "nvcc") ||
             text_starts(lower, "compute_"))
        clue.at_least = capability_of(lower);
    if (!version_known(architecture_of(clue.at_least)->first))
        clue.at_least = (Capability){0};
    if (alias)
        clue.resolution = alias->resolution;
    else if (!strchr(word, ':') || text_starts(lower, "gpu")) // not CPU_SKU:A100
        clue.resolution = catalogue_resolve_word(word);
    return clue;
}

static const Clue *clue_of(Survey *survey, const char *word) {
    Clue *clue = map_get(&survey->words, word);
    if (!clue) {
        clue = arena_alloc(sizeof *clue);
        *clue = read_clue(survey, word);
        map_set(&survey->words, word, clue);
    }
    return clue;
}

const Resolution *survey_resolve_name(Survey *survey, const char *name) {
    static const Resolution unknown;
    if (!name)
        return &unknown;
    Resolution *resolution = map_get(&survey->names, name);
    if (!resolution) {
        bool is_number = text_is_made_of(name, DIGITS) && !aliases_find(survey->aliases, name);
        const Alias *as_written =
            is_number ? aliases_find(survey->aliases, text_format(NUMBER_PREFIX "%s", name)) : NULL;
        resolution = arena_alloc(sizeof *resolution);
        *resolution = as_written  ? as_written->resolution
                      : is_number ? catalogue_resolve(name)
                                  : aliases_resolve(survey->aliases, name);
        map_set(&survey->names, name, resolution);
    }
    return resolution;
}

static bool is_slice(const Card *card) {
    return card->name && strcasestr(card->name, "gb") && gpu_name_parse(card->name).mig_profile;
}

// On a node with two models, a clue that fits the other one says nothing about this one.
static bool explains_sibling(Survey *survey, const Node *node, const Card *card, Capability cc) {
    FOR_EACH (other, node->cards)
        if (other != card && other->input == card->input && !is_slice(card) &&
            capability_same_chip(survey_resolve_name(survey, other->name)->cc, cc))
            return true;
    return false;
}

static Capability stated_capability(Survey *survey, const Node *node, const Card *card,
                                    bool exact) {
    Capability highest = {0};
    FOR_EACH (word, card->clues) {
        const Clue *clue = clue_of(survey, *word);
        Capability cc = exact ? clue->exact : clue->at_least;
        if (capability_compare(cc, highest) > 0)
            highest = cc;
    }
    return highest.major && explains_sibling(survey, node, card, highest) ? (Capability){0}
                                                                          : highest;
}

// Returns false when the clues name two models, and so settle nothing.
static bool take_model_clue(Survey *survey, const Node *node, Card *card, const Resolution *named) {
    const char *found = NULL;
    const Resolution *model = NULL;
    FOR_EACH (word, card->clues) {
        const Resolution *clue = &clue_of(survey, *word)->resolution;
        bool fits = clue->outcome == NAME_RESOLVED && !clue->vague &&
                    resolution_allows(named, clue->cc) &&
                    !explains_sibling(survey, node, card, clue->cc);
        if (!fits && (clue->outcome != NAME_FOREIGN || named->outcome != NAME_UNKNOWN))
            continue;
        if (model && !capability_same_chip(model->cc, clue->cc))
            return false;
        if (!model) {
            found = *word;
            model = clue;
        }
    }
    if (model) {
        card->name = found;
        card->cc = model->cc;
        card->foreign = model->outcome == NAME_FOREIGN;
    }
    return true;
}

// "rtx6000" and "turing" together leave one capability.
static void take_family_clues(Survey *survey, const Node *node, Card *card,
                              const Resolution *named) {
    Models left = named->candidates;
    const char *family = NULL;
    FOR_EACH (word, card->clues) {
        const Resolution *clue = &clue_of(survey, *word)->resolution;
        if (!clue->candidates.count || (clue->outcome == NAME_RESOLVED && !clue->vague))
            continue;
        Models both = {0}, before = left.count ? left : clue->candidates;
        FOR_EACH (model, before)
            if (resolution_allows(clue, model->cc))
                VEC_PUSH(both, *model);
        left = both;
        if (!left.count)
            break;
        family = family ? family : *word;
    }
    if (left.count == 1 && !explains_sibling(survey, node, card, left.items[0].cc))
        card->cc = left.items[0].cc;
    // A word that was not trusted here must not settle the card when the inventory is read.
    if (!card->name &&
        (card->cc.major || survey_resolve_name(survey, family)->outcome == NAME_AMBIGUOUS))
        card->name = family;
}

// An alias such as `unknown@gpu[01-04]: A100` names the cards that their input does not.
static const Alias *alias_for_host(const Survey *survey, const char *host) {
    FOR_EACH (alias, survey->aliases->all) {
        const char *list = text_after((*alias)->word, UNKNOWN_GPU_PREFIX);
        if (list && host && hostlist_contains(list, host))
            return *alias;
    }
    return NULL;
}

static size_t cards_from_input(const Node *node, size_t input) {
    size_t count = 0;
    FOR_EACH (card, node->cards)
        count += card->input == input;
    return count;
}

// Trust, in order: a reported capability, a model name, a model among the clues, a family.
static void resolve_card(Survey *survey, const Node *node, Card *card) {
    const Alias *by_host = card->name ? NULL : alias_for_host(survey, node->host);
    if (by_host)
        card->name = by_host->word;
    const Resolution *named = survey_resolve_name(survey, card->name);
    card->foreign |= named->outcome == NAME_FOREIGN;
    if (card->foreign)
        return;
    if (!card->cc.major && cards_from_input(node, card->input) == 1)
        card->cc = stated_capability(survey, node, card, true);
    if (!card->cc.major && named->outcome == NAME_RESOLVED)
        card->cc = named->cc;
    if (card->cc.major) {
        if (!resolution_allows(named, card->cc)) {
            diag_warning(survey->diags, "name-contradicted",
                         "%s: '%s' is reported with capability %s, which that model does not have; "
                         "kept the capability",
                         node->host ? node->host : "the host", text_excerpt(card->name),
                         capability_text(card->cc));
            card->name = NULL;
        }
        return;
    }
    if (!take_model_clue(survey, node, card, named) || card->cc.major || card->foreign)
        return;
    Capability highest = stated_capability(survey, node, card, false);
    if (highest.major && resolution_allows(named, highest))
        card->cc = highest;
    else
        take_family_clues(survey, node, card, named);
}

static bool is_resolved(const Card *card) {
    return card->cc.major && !card->foreign;
}

static bool are_same_cards(const Card *a, const Card *b) {
    if (!is_resolved(a) || !is_resolved(b))
        return !is_resolved(a) && !is_resolved(b) && a->foreign == b->foreign &&
               text_equal(a->name, b->name);
    if (!capability_same_chip(a->cc, b->cc))
        return false;
    if (is_slice(a) || is_slice(b) || !a->name || !b->name)
        return true;
    return a->input == b->input ? text_equal(a->name, b->name)
                                : !catalogue_names_differ(a->name, b->name);
}

// A whole card's name before a slice's, and the scheduler's before the driver's.
static bool has_better_name(const Card *a, const Card *b) {
    if (!a->name || !b->name)
        return a->name != NULL;
    if (is_slice(a) != is_slice(b))
        return is_slice(b);
    return a->from_driver != b->from_driver ? b->from_driver
                                            : text_compare_natural(a->name, b->name) < 0;
}

static void merge_equal_cards(Node *node) {
    size_t kept = 0;
    FOR_EACH (card, node->cards) {
        Card *same = node->cards.items;
        while (same < node->cards.items + kept && !are_same_cards(same, card))
            same++;
        // Slices do not tell how many cards they were cut from.
        int count = is_slice(card) ? 0 : card->count;
        if (same == node->cards.items + kept) {
            kept++;
            *same = *card;
        } else if (same->input == card->input) {
            count = count && same->count ? count + same->count : 0;
        } else {
            count = same->count > count ? same->count : count;
            same->confirmed = true;
        }
        if (has_better_name(card, same)) {
            same->name = card->name;
            same->from_driver = card->from_driver;
        }
        same->count = count;
    }
    node->cards.count = kept;
}

// Whether another input's view of the host makes up for what this card leaves open.
static bool is_settled_elsewhere(Survey *survey, const Node *node, const Card *card) {
    if (card->cc.major || card->foreign)
        return false;
    if (card->trouble && node->scheduled && cards_from_input(node, card->input) == 1)
        return true;
    FOR_EACH (other, node->cards)
        if (other->input != card->input && is_resolved(other) &&
            (other->from_driver || card->from_driver) &&
            resolution_allows(survey_resolve_name(survey, card->name), other->cc) &&
            !explains_sibling(survey, node, card, other->cc))
            return true;
    return false;
}

static void drop_settled_cards(Survey *survey, Node *node) {
    Node before = *node;
    node->cards.items = NULL;
    node->cards.count = node->cards.capacity = 0;
    FOR_EACH (card, before.cards)
        if (!is_settled_elsewhere(survey, &before, card))
            VEC_PUSH(node->cards, *card);
}

// Inside a job, nvidia-smi may show only some cards; but each input lacking the other's is a fault.
static void warn_of_disagreement(Survey *survey, const Node *node) {
    const Card *first = NULL;
    FOR_EACH (card, node->cards) {
        if (!is_resolved(card) || card->confirmed)
            continue;
        if (first && first->input != card->input) {
            diag_warning(survey->diags, "inputs-disagree",
                         "%s: one input gives it capability %s and another %s; kept both",
                         node->host, capability_text(first->cc), capability_text(card->cc))
                ->fix = "see which input is out of date";
            return;
        }
        first = first ? first : card;
    }
}

void survey_resolve(Survey *survey) {
    FOR_EACH (each, survey->nodes) {
        Node *node = *each;
        bool all_resolved = true;
        FOR_EACH (card, node->cards) {
            resolve_card(survey, node, card);
            all_resolved &= is_resolved(card);
        }
        if (!all_resolved)
            drop_settled_cards(survey, node);
        merge_equal_cards(node);
        warn_of_disagreement(survey, node);
        strings_sort_unique(&node->tags);
    }
}
