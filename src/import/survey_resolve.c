#include "import/survey_resolve.h"

#include "import/card_name.h"
#include "import/clues.h"
#include "import/node_merge.h"
#include "model/hostlist.h"

// An alias such as `unknown@gpu[01-04]: A100` names the cards that their input does not.
static const char *name_by_host(const Survey *survey, const char *host) {
    FOR_EACH (alias, survey->aliases->all) {
        const char *list = text_after((*alias)->word, UNKNOWN_GPU_PREFIX);
        if (list && hostlist_contains(list, host))
            return (*alias)->word;
    }
    return NULL;
}

static void drop_contradicted_name(Survey *survey, const Node *node, Card *card) {
    diag_warning(survey->diags, "name-contradicted",
                 "%s: '%s' is reported with capability %s, which that model does not have; "
                 "kept the capability",
                 text_or(node->host, "the host"), text_excerpt(card->name),
                 capability_text(card->cc));
    card->name = NULL;
}

// Trusts, in order: a reported capability, the card's name, and the clues.
static void resolve_card(Survey *survey, const Node *node, Card *card) {
    if (!card->name && node->host)
        card->name = name_by_host(survey, node->host);
    const Resolution *named = card_name_resolve(survey, card->name);
    if (named->outcome == NAME_FOREIGN)
        card->foreign = true;
    if (card->foreign)
        return;
    if (!capability_valid(card->cc))
        card->cc = clues_stated_capability(survey, node, card);
    if (!capability_valid(card->cc))
        card->cc = named->cc;
    if (!capability_valid(card->cc))
        clues_settle(survey, node, card);
    else if (!resolution_allows(named, card->cc))
        drop_contradicted_name(survey, node, card);
}

void survey_resolve(Survey *survey) {
    FOR_EACH (each, survey->nodes) {
        Node *node = *each;
        FOR_EACH (card, node->cards)
            resolve_card(survey, node, card);
        node_merge_cards(survey, node);
        strings_sort_unique(&node->tags);
    }
}
