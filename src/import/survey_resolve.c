#include "import/survey_resolve.h"

#include "import/card_name.h"
#include "import/clues.h"
#include "import/node_merge.h"
#include "model/gpu_split.h"
#include "model/hostlist.h"

enum { MOST_CARDS_IN_A_HOST = 16 };

// The aliases such as `unknown@gpu[01-04]: A100`, which name the cards that their input does not.
typedef struct {
    Map by_host;
    VEC(const Alias *) too_long; // lists that would take too much memory once expanded
} HostAliases;

static HostAliases index_host_aliases(const Aliases *aliases) {
    HostAliases index = {0};
    FOR_EACH (alias, aliases->all) {
        const char *list = text_after((*alias)->word, UNKNOWN_GPU_PREFIX);
        size_t count;
        if (!list || hostlist_count(list, &count))
            continue;
        Strings hosts = {0};
        if (index.by_host.count + count > HOSTLIST_MOST_HOSTS)
            VEC_PUSH(index.too_long, *alias);
        else
            hostlist_expand(list, &hosts);
        FOR_EACH (host, hosts)
            if (!map_get(&index.by_host, *host))
                map_set(&index.by_host, *host, *alias);
    }
    return index;
}

static const char *name_by_host(const Survey *survey, const HostAliases *index, const char *host) {
    if (!host) {
        if (aliases_find(survey->aliases, UNKNOWN_GPU_PREFIX))
            return UNKNOWN_GPU_PREFIX;
        return NULL;
    }
    const Alias *alias = map_get(&index->by_host, host);
    if (alias)
        return alias->word;
    FOR_EACH (each, index->too_long)
        if (hostlist_contains((*each)->word + strlen(UNKNOWN_GPU_PREFIX), host))
            return (*each)->word;
    return NULL;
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
static void split_card(Survey *survey, Node *node, size_t index) {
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
        VEC_PUSH(node->cards, (Card){.cc = whole.cc, .view = whole.view});
}

static void name_cards(Survey *survey, const HostAliases *index, Node *node) {
    if (!node->cards.count && node->gpu_sign)
        VEC_PUSH(node->cards, (Card){.trouble = node->gpu_sign});
    size_t stated = node->cards.count;
    for (size_t i = 0; i < stated; i++) {
        Card *card = &node->cards.items[i];
        if (!card->name)
            card->name = name_by_host(survey, index, node->host);
        if (card->name)
            split_card(survey, node, i);
    }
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
    HostAliases host_aliases = index_host_aliases(survey->aliases);
    FOR_EACH (each, survey->nodes) {
        Node *node = *each;
        name_cards(survey, &host_aliases, node);
        FOR_EACH (card, node->cards)
            resolve_card(survey, node, card);
        node_merge_cards(survey, node);
        strings_sort_unique(&node->tags);
    }
}
