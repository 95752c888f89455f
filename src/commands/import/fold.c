// Folds the resolved nodes into the groups of an inventory.
#include "base/arena.h"
#include "commands/import/clues.h"
#include "commands/import/resolve.h"
#include "core/inventory/gpu_range.h"
#include "core/model/hostlist.h"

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
    return version_compare(node->cuda, implied) > 0 ? node->cuda : (Version){0};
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
        // A name that came from a node's features has not been made UTF-8 yet.
        if (group->gpu)
            group->gpu = text_as_utf8(group->gpu);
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
