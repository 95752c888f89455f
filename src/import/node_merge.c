#include "import/node_merge.h"

#include "import/card_name.h"

static bool is_resolved(const Card *card) {
    return capability_valid(card->cc) && !card->foreign;
}

static bool is_open(const Card *card) {
    return !capability_valid(card->cc) && !card->foreign;
}

static int count_in_view(const Node *node, unsigned view) {
    int count = 0;
    FOR_EACH (card, node->cards)
        if (card->view == view)
            count += card->count;
    return count;
}

static bool settles(Survey *survey, const Node *node, const Card *known, const Card *open) {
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
static bool is_settled_elsewhere(Survey *survey, const Node *node, const Card *card) {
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

static bool has_open_card(const Node *node) {
    FOR_EACH (card, node->cards)
        if (is_open(card))
            return true;
    return false;
}

static void drop_settled_cards(Survey *survey, Node *node) {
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
    } else {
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

static void merge_equal_cards(Node *node) {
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
static void warn_of_disagreement(Survey *survey, const Node *node) {
    const Card *first = NULL;
    FOR_EACH (card, node->cards) {
        if (!is_resolved(card) || card->confirmed)
            continue;
        if (!first)
            first = card;
        if (first->view == card->view)
            continue;
        Diagnostic *warning =
            diag_warning(survey->diags, "inputs-disagree",
                         "%s: one input gives it capability %s and another %s; kept both",
                         node->host, capability_text(first->cc), capability_text(card->cc));
        warning->fix = "see which input is out of date";
        return;
    }
}

void node_merge_cards(Survey *survey, Node *node) {
    if (has_open_card(node))
        drop_settled_cards(survey, node);
    merge_equal_cards(node);
    warn_of_disagreement(survey, node);
}
