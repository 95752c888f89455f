#include "commands/import/resolve.h"

#include "base/arena.h"
#include "commands/import/clues.h"
#include "commands/import/gpu_signs.h"
#include "core/inventory/gpu_range.h"
#include "core/model/hostlist.h"
#include "core/model/toolkit.h"
#include "core/names/gpu_split.h"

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

// Makes one list of the cards that several views of a node have. Each card must have been resolved,
// as far as its own view allows.
static void node_merge_cards(Survey *survey, SurveyNode *node) {
    if (has_open_card(node))
        drop_settled_cards(survey, node);
    merge_equal_cards(node);
    warn_of_disagreement(survey, node);
}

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

static void name_cards(Survey *survey, const HostAliases *index, SurveyNode *node) {
    if (!node->cards.count && node->gpu_sign)
        VEC_PUSH(node->cards, (Card){.trouble = node->gpu_sign});
    size_t stated = node->cards.count;
    for (size_t i = 0; i < stated; i++) {
        Card *card = &node->cards.items[i];
        if (!card->name)
            card->name = name_by_host(survey, index, node->host);
        if (!card->name)
            continue;
        take_driver_from_name(survey, node, card);
        split_card(survey, node, i);
    }
}

static void drop_contradicted_name(Survey *survey, const SurveyNode *node, Card *card) {
    diag_add(survey->diags, "name-contradicted",
             "%s: '%s' is reported with capability %s, which that model does not have; "
             "kept the capability",
             text_or(node->host, "the host"), text_excerpt(card->name), capability_text(card->cc));
    card->name = NULL;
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
    if (!capability_valid(card->cc))
        clues_settle(survey, node, card);
    else if (!resolution_allows(named, card->cc))
        drop_contradicted_name(survey, node, card);
}

void survey_resolve(Survey *survey) {
    HostAliases host_aliases = index_host_aliases(survey->aliases);
    FOR_EACH (each, survey->nodes) {
        SurveyNode *node = *each;
        name_cards(survey, &host_aliases, node);
        FOR_EACH (card, node->cards)
            resolve_card(survey, node, card);
        node_merge_cards(survey, node);
        strings_sort_unique(&node->tags);
    }
}

enum { MOST_NAMED_HOSTS = 8 };

typedef struct {
    Group group; // its hosts are single names until they are folded
    Card card;
    const char *place; // of the first node, where the nodes have no names
    const char *key;
} CardPile;

typedef VEC(CardPile *) CardPiles;

// The level is worth writing down only where the driver's number does not give it.
static Version raised_level(const SurveyNode *node, Capability cc) {
    Version implied = group_level(&(Group){.cc = cc, .driver = node->driver});
    if (version_compare(node->cuda, implied) > 0)
        return node->cuda;
    return (Version){0};
}

// Cards with equal keys fold into one group.
static void make_key(Buffer *key, const Group *group, const Card *card) {
    buffer_clear(key);
    buffer_printf(key, "%d\n%s", card->foreign, text_or(card->name, ""));
    if (card->foreign)
        return;
    buffer_printf(key, "\n%d\n%d\n%s\n%d.%d", capability_number(group->cc), group->count,
                  text_or(group->driver.text, ""), group->cuda.major, group->cuda.minor);
    FOR_EACH (tag, group->tags)
        buffer_printf(key, "\n%s", *tag);
    // Unnamed cards are only known to be alike when all that is said of their nodes is alike.
    if (!card->name && !card->cc.major) {
        buffer_printf(key, "\n\n%s", text_or(card->trouble, ""));
        FOR_EACH (clue, card->clues)
            buffer_printf(key, "\n%s", *clue);
    }
}

static CardPiles pile_up(const Survey *survey) {
    CardPiles piles = {0};
    Map by_key = {0};
    Buffer key = {0};
    FOR_EACH (each, survey->nodes) {
        const SurveyNode *node = *each;
        FOR_EACH (card, node->cards) {
            Group group = {.gpu = card->name,
                           .cc = card->cc,
                           .driver = node->driver,
                           .count = card->count,
                           .tags = node->tags};
            if (version_known(node->cuda))
                group.cuda = raised_level(node, card->cc);
            make_key(&key, &group, card);
            if (!node->host)
                buffer_add(&key, "\nwithout a host");
            CardPile *pile = map_get(&by_key, key.data);
            if (!pile) {
                pile = arena_alloc(sizeof *pile);
                *pile = (CardPile){group, *card, node->place, text_copy(key.data)};
                map_set(&by_key, pile->key, pile);
                VEC_PUSH(piles, pile);
            }
            if (node->host)
                VEC_PUSH(pile->group.hosts, node->host);
        }
    }
    return piles;
}

// By capability, with unresolved groups last; then by model and by host.
static int compare_piles(const void *first, const void *second) {
    const CardPile *a = *(CardPile *const *)first;
    const CardPile *b = *(CardPile *const *)second;
    int order = capability_valid(b->group.cc) - capability_valid(a->group.cc);
    if (!order)
        order = capability_compare(a->group.cc, b->group.cc);
    if (!order)
        order = text_compare_natural(text_or(a->card.name, ""), text_or(b->card.name, ""));
    if (!order && a->group.hosts.count && b->group.hosts.count)
        order = text_compare_natural(a->group.hosts.items[0], b->group.hosts.items[0]);
    if (!order)
        order = strcmp(a->key, b->key);
    return order;
}

static const char *base_name(const Group *group) {
    if (!capability_valid(group->cc) && !group->range)
        return "unresolved";
    Buffer name = {0};
    if (group->gpu && !text_starts(group->gpu, UNKNOWN_GPU_PREFIX)) {
        Strings words = text_words(text_lower(group->gpu), BLANKS "_-(),:.*");
        FOR_EACH (word, words)
            if (!text_is_among(*word, "nvidia geforce tesla"))
                buffer_add_item(&name, "-", *word);
    }
    if (!name.size)
        buffer_printf(&name, "sm%d", capability_number(group->cc));
    return buffer_text(&name);
}

// A number follows a name that another group has already. `last_numbers` holds each name in use,
// with the last number that was put after it.
static const char *unique_name(Map *last_numbers, const char *base) {
    const char *name = base;
    int *last_number = map_get(last_numbers, base);
    while (map_get(last_numbers, name)) {
        ++*last_number;
        name = text_format("%s-%d", base, *last_number);
    }
    int *own_number = arena_alloc(sizeof *own_number);
    *own_number = 1;
    map_set(last_numbers, name, own_number);
    return name;
}

static const char *hosts_in_words(const Group *group) {
    if (!group->hosts.count)
        return "the machine described";
    return strings_sentence(group->hosts, "and", MOST_NAMED_HOSTS);
}

static void report_unresolved(Survey *survey, const CardPile *pile) {
    const Card *card = &pile->card;
    const Resolution *resolution = card_name_resolve(survey, card->name);
    const char *what = "the input does not say which GPU it has";
    if (card->name && resolution->outcome == NAME_AMBIGUOUS)
        what = text_format("'%s' may be %s", text_excerpt(card->name),
                           resolution_candidates_text(resolution));
    else if (card->name)
        what = text_format("'%s' is not a known GPU", text_excerpt(card->name));
    else if (card->trouble)
        what = card->trouble;
    Diagnostic *error = diag_add(survey->diags, "unresolved", "unresolved: %s: %s",
                                 hosts_in_words(&pile->group), what);
    error->place = pile->place;
    error->fix = text_format("say which it is, in a file for -i or in the output, like this: %s",
                             aliases_line_for(pile->group.gpu, resolution));
}

// The range that an inventory would take the group's name for, or NULL.
static const GpuRange *range_in_name(const Survey *survey, const Group *group) {
    GpuRange range = {0};
    Diagnostics ignored = {0};
    if (!group->gpu || aliases_find(survey->aliases, group->gpu) ||
        gpu_range_read(group->gpu, survey->aliases, NULL, &range, &ignored) != RANGE_READ)
        return NULL;
    GpuRange *kept = arena_alloc(sizeof *kept);
    *kept = range;
    return kept;
}

// Whether an inventory would take the name for something else than the group's card.
static bool needs_plain_name(const Survey *survey, const Group *group, const GpuRange *range) {
    if (!group->gpu || aliases_find(survey->aliases, group->gpu))
        return false;
    Capability cc;
    if (capability_parse(group->gpu, &cc))
        return !capability_same_chip(cc, group->cc);
    return range &&
           (!group->cc.major ||
            aliases_find(survey->aliases, text_format(PLAIN_NAME_PREFIX "%s", group->gpu)));
}

Fleet survey_fold(Survey *survey) {
    CardPiles piles = pile_up(survey);
    FOR_EACH (pile, piles)
        (*pile)->group.hosts = hostlist_fold((*pile)->group.hosts);
    VEC_SORT(piles, compare_piles);
    Fleet fleet = {0};
    Map last_numbers = {0};
    FOR_EACH (each, piles) {
        Group *group = &(*each)->group;
        if ((*each)->card.foreign) {
            diag_add(survey->diags, "not-nvidia/skipped", "skipped %s: '%s' is not an NVIDIA GPU",
                     hosts_in_words(group), text_excerpt(text_or(group->gpu, "its device")));
            continue;
        }
        const GpuRange *range = range_in_name(survey, group);
        // A cell such as "T4 or newer" stays a range, while a generation only hints at one card.
        if (range && !range->generation) {
            group->range = range;
            group->cc = (Capability){0};
        } else if (!group->cc.major && !group->gpu)
            group->gpu = text_format(UNKNOWN_GPU_PREFIX "%s", strings_join(group->hosts, ","));
        else if (needs_plain_name(survey, group, range))
            group->gpu = text_format(PLAIN_NAME_PREFIX "%s", group->gpu);
        if (!group->cc.major && !group->range)
            report_unresolved(survey, *each);
        group->name = unique_name(&last_numbers, base_name(group));
        VEC_PUSH(fleet, *group);
    }
    return fleet;
}
