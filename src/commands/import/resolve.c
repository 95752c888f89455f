#include "commands/import/resolve.h"

#include "commands/import/clues.h"
#include "commands/import/gpu_signs.h"
#include "core/model/hostlist.h"
#include "core/names/gpu_split.h"

enum { MOST_CARDS_IN_A_HOST = 16 };

static bool is_resolved(const Card *card) {
    return capability_valid(card->cc) && !card->foreign;
}

static bool is_open(const Card *card) {
    return !capability_valid(card->cc) && !card->foreign;
}

static int count_in_view(const SurveyNode *node, unsigned view) {
    int count = 0;
    FOR_EACH (card, node->cards)
        if (card->view == view)
            count += card->count;
    return count;
}

static bool settles(Survey *survey, const SurveyNode *node, const Card *known, const Card *open) {
    if (known->view == open->view || !is_resolved(known))
        return false;
    // The cards that answered the driver say nothing of one that did not.
    if (open->from_driver && open->trouble && open->count && known->from_driver)
        return false;
    // A driver sees every card. Another view, such as gres.conf's, must account for as many.
    bool accounts_for_all =
        open->count && count_in_view(node, known->view) >= count_in_view(node, open->view);
    if (!known->from_driver && !open->from_driver && !accounts_for_all)
        return false;
    return resolution_allows(card_name_resolve(survey, open->name), known->cc) &&
           !card_has_sibling_with(survey, node, open, known->cc);
}

// Whether another view of the host makes up for what this card leaves open.
static bool is_settled_elsewhere(Survey *survey, const SurveyNode *node, const Card *card) {
    if (!is_open(card))
        return false;
    // Where nvidia-smi failed on a host, the scheduler's word on its GPUs is all there is.
    if (card->from_driver && card->trouble && node->scheduled && card_is_alone(node, card))
        return true;
    FOR_EACH (other, node->cards)
        if (settles(survey, node, other, card))
            return true;
    return false;
}

static bool has_open_card(const SurveyNode *node) {
    FOR_EACH (card, node->cards)
        if (is_open(card))
            return true;
    return false;
}

static void drop_settled_cards(Survey *survey, SurveyNode *node) {
    Cards kept = {0};
    FOR_EACH (card, node->cards)
        if (!is_settled_elsewhere(survey, node, card))
            VEC_PUSH(kept, *card);
    node->cards = kept;
}

static bool are_same_cards(const Card *a, const Card *b) {
    if (is_resolved(a) != is_resolved(b))
        return false;
    if (!is_resolved(a))
        return a->foreign == b->foreign && text_equal(a->name, b->name);
    if (!capability_same_chip(a->cc, b->cc))
        return false;
    if (!a->name || !b->name || card_is_slice(a) || card_is_slice(b))
        return true;
    if (a->view == b->view)
        return text_equal(a->name, b->name);
    return !catalogue_names_differ(a->name, b->name);
}

// A whole card's name is better than a slice's, and the scheduler's than the driver's.
static bool has_better_name(const Card *a, const Card *b) {
    if (!a->name || !b->name)
        return a->name != NULL;
    if (card_is_slice(a) != card_is_slice(b))
        return card_is_slice(b);
    if (a->from_driver != b->from_driver)
        return b->from_driver;
    return text_compare_natural(a->name, b->name) < 0;
}

// Counts of one view add up, while two views have counted the same cards. Zero is unknown.
static void absorb(Card *kept, const Card *card) {
    if (kept->view != card->view) {
        kept->confirmed = true;
        if (card->count > kept->count)
            kept->count = card->count;
    } else if (kept->count && card->count) {
        kept->count += card->count;
    } else if (card->name) {
        kept->count = 0;
    }
    if (has_better_name(card, kept)) {
        kept->name = card->name;
        kept->from_driver = card->from_driver;
    }
}

static Card *find_same(Cards cards, const Card *card) {
    FOR_EACH (earlier, cards)
        if (are_same_cards(earlier, card))
            return earlier;
    return NULL;
}

static void merge_equal_cards(SurveyNode *node) {
    Cards kept = node->cards;
    kept.count = 0;
    FOR_EACH (card, node->cards) {
        // Slices do not tell how many cards they were cut from.
        if (card_is_slice(card))
            card->count = 0;
        Card *same = find_same(kept, card);
        if (same)
            absorb(same, card);
        else
            kept.items[kept.count++] = *card;
    }
    node->cards = kept;
}

// Inside a job, nvidia-smi may show only some of the cards. But when each of two inputs has a card
// that the other lacks, one of them is wrong.
static void warn_of_disagreement(Survey *survey, const SurveyNode *node) {
    const Card *first = NULL;
    FOR_EACH (card, node->cards) {
        if (!is_resolved(card) || card->confirmed)
            continue;
        if (!first)
            first = card;
        if (first->view == card->view)
            continue;
        Diagnostic *warning =
            diag_add(survey->diags, "inputs-disagree",
                     "%s: one input gives it capability %s and another %s; kept both", node->host,
                     capability_text(first->cc), capability_text(card->cc));
        warning->fix = "see which input is out of date";
        return;
    }
}

static void name_unnamed_cards(SurveyNode *node, const char *name) {
    FOR_EACH (card, node->cards)
        card->name = text_or(card->name, name);
}

// An alias such as `unknown@gpu[01-04]: A100` names the cards that their input does not.
static void apply_host_alias(const Survey *survey, const char *word) {
    const char *list = text_after(word, UNKNOWN_GPU_PREFIX);
    size_t count = 0;
    if (!list || (*list && hostlist_count(list, &count)))
        return;
    // There may be thousands of such lists, and one may be far longer than the input.
    if (!*list || count > survey->nodes.count) {
        FOR_EACH (node, survey->nodes)
            if (*list ? hostlist_contains(list, text_or((*node)->host, "")) : !(*node)->host)
                name_unnamed_cards(*node, word);
        return;
    }
    Strings hosts = {0};
    hostlist_expand(list, &hosts);
    FOR_EACH (host, hosts)
        if (map_get(&survey->by_host, *host))
            name_unnamed_cards(map_get(&survey->by_host, *host), word);
}

// A count in the name, as in "4x A100", is used where the input gives no other.
static void take_count_from_name(Survey *survey, Card *card) {
    if (aliases_find(survey->aliases, card->name))
        return;
    int count;
    card->name = gpu_without_count(card->name, &count);
    // "56 V100S" counts those of a whole cluster.
    if (!card->count && count <= MOST_CARDS_IN_A_HOST)
        card->count = count;
}

// Replaces a card that is called "A100 + T4" with both.
static void split_card(Survey *survey, SurveyNode *node, size_t index) {
    Card whole = node->cards.items[index];
    Strings names = card_name_split(survey, whole.name);
    if (names.count == 1) {
        if (!whole.from_driver && !whole.count)
            take_count_from_name(survey, &node->cards.items[index]);
        return;
    }
    bool cc_is_explained = !capability_valid(whole.cc);
    FOR_EACH (name, names) {
        Card part = whole;
        part.name = *name;
        part.count = 0;
        take_count_from_name(survey, &part);
        if (resolution_allows(card_name_resolve(survey, part.name), part.cc))
            cc_is_explained = true;
        else
            part.cc = (Capability){0};
        if (name == names.items)
            node->cards.items[index] = part;
        else
            VEC_PUSH(node->cards, part);
    }
    if (!cc_is_explained)
        VEC_PUSH(node->cards, (Card){.place = whole.place, .cc = whole.cc, .view = whole.view});
}

// Takes the driver out of a name such as "RTX 3090 (driver 470.82.01)".
static void take_driver_from_name(const Survey *survey, SurveyNode *node, Card *card) {
    const char *word = text_find_nocase(card->name, "driver");
    if (!word || word == card->name || aliases_find(survey->aliases, card->name))
        return;
    const char *number = word + strcspn(word, DIGITS);
    const char *end = number + strspn(number, DIGITS ".");
    const char *version = text_slice(number, (size_t)(end - number));
    Driver driver;
    if (!driver_parse(version, &driver) || text_shows_gpu(word))
        return;
    node_set_driver(node, version, card->place);
    while (word - 1 > card->name && is_one_of(word[-1], " ,;/([-"))
        word--;
    card->name = text_slice(card->name, (size_t)(word - card->name));
}

// Trusts, in order: a reported capability, the card's name, and the clues.
static void resolve_card(Survey *survey, const SurveyNode *node, Card *card) {
    const Resolution *named = card_name_resolve(survey, card->name);
    if (named->outcome == NAME_FOREIGN)
        card->foreign = true;
    if (card->foreign)
        return;
    if (!capability_valid(card->cc))
        card->cc = clues_stated_capability(survey, node, card);
    if (!capability_valid(card->cc))
        card->cc = named->cc;
    if (!capability_valid(card->cc)) {
        clues_settle(survey, node, card);
    } else if (!resolution_allows(named, card->cc)) {
        diag_add(survey->diags, "name-contradicted",
                 "%s: '%s' is reported with capability %s, which that model does not have; "
                 "kept the capability",
                 text_or(node->host, "the host"), text_excerpt(card->name),
                 capability_text(card->cc));
        card->name = NULL;
    }
}

static void resolve_node(Survey *survey, SurveyNode *node) {
    size_t stated = node->cards.count;
    for (size_t i = 0; i < stated; i++) {
        if (node->cards.items[i].name) {
            // The name is judged as the inventory will hold it.
            node->cards.items[i].name = text_as_utf8(node->cards.items[i].name);
            take_driver_from_name(survey, node, &node->cards.items[i]);
            split_card(survey, node, i);
        }
    }
    FOR_EACH (card, node->cards)
        resolve_card(survey, node, card);
    // Now that each view has told what it can, the views become one list of cards.
    if (has_open_card(node))
        drop_settled_cards(survey, node);
    merge_equal_cards(node);
    warn_of_disagreement(survey, node);
    strings_sort_unique(&node->tags);
}

void survey_resolve(Survey *survey) {
    FOR_EACH (node, survey->nodes)
        if (!(*node)->cards.count && (*node)->gpu_sign)
            VEC_PUSH((*node)->cards, (Card){.trouble = (*node)->gpu_sign});
    FOR_EACH (alias, survey->aliases->all)
        apply_host_alias(survey, (*alias)->word);
    FOR_EACH (node, survey->nodes)
        resolve_node(survey, *node);
}
