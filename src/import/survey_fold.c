#include "import/survey_fold.h"

#include "base/arena.h"
#include "import/card_name.h"
#include "model/hostlist.h"
#include "model/toolkit.h"

enum { MOST_NAMED = 8 };

typedef struct {
    Group group; // its hosts are single names until they are folded
    Card card;
    const char *place; // of the first node, where the nodes have no names
    const char *key;
} Pile;

typedef VEC(Pile *) Piles;

// The level is worth writing down only where the driver's number does not give it.
static Version raised_level(const Node *node, Capability cc) {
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

static Piles pile_up(const Survey *survey) {
    Piles piles = {0};
    Map by_key = {0};
    Buffer key = {0};
    FOR_EACH (each, survey->nodes) {
        const Node *node = *each;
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
            Pile *pile = map_get(&by_key, key.data);
            if (!pile) {
                pile = arena_alloc(sizeof *pile);
                *pile = (Pile){group, *card, node->place, text_copy(key.data)};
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
    const Pile *a = *(Pile *const *)first;
    const Pile *b = *(Pile *const *)second;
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
    if (!capability_valid(group->cc))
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

static const char *where(const Group *group) {
    if (!group->hosts.count)
        return "the machine described";
    return strings_sentence(group->hosts, "and", MOST_NAMED);
}

static void report_unresolved(Survey *survey, const Pile *pile) {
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
    Diagnostic *error = diag_error(survey->diags, STATUS_UNSERVED, "unresolved",
                                   "unresolved: %s: %s", where(&pile->group), what);
    error->place = pile->place;
    error->fix = text_format("say which it is, in a file for -i or in the output, like this: %s",
                             aliases_line_for(pile->group.gpu, resolution));
}

static bool reads_as_other_capability(const Survey *survey, const Group *group) {
    Capability cc;
    return group->gpu && !aliases_find(survey->aliases, group->gpu) &&
           capability_parse(group->gpu, &cc) && !capability_same_chip(cc, group->cc);
}

Fleet survey_fold(Survey *survey) {
    Piles piles = pile_up(survey);
    FOR_EACH (pile, piles)
        (*pile)->group.hosts = hostlist_fold((*pile)->group.hosts);
    VEC_SORT(piles, compare_piles);
    Fleet fleet = {0};
    Map last_numbers = {0};
    FOR_EACH (each, piles) {
        Group *group = &(*each)->group;
        if ((*each)->card.foreign) {
            diag_note(survey->diags, "not-nvidia", "skipped %s: '%s' is not an NVIDIA GPU",
                      where(group), text_excerpt(text_or(group->gpu, "its device")));
            continue;
        }
        if (!group->cc.major && !group->gpu)
            group->gpu = text_format(UNKNOWN_GPU_PREFIX "%s", strings_join(group->hosts, ","));
        else if (reads_as_other_capability(survey, group))
            group->gpu = text_format(NUMBER_PREFIX "%s", group->gpu);
        if (!group->cc.major)
            report_unresolved(survey, *each);
        group->name = unique_name(&last_numbers, base_name(group));
        VEC_PUSH(fleet, *group);
    }
    return fleet;
}
