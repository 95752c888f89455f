#include "import/survey_fold.h"

#include "base/arena.h"
#include "import/survey_resolve.h"
#include "model/hostlist.h"
#include "model/toolkit.h"

enum { MOST_NAMED = 8 };

typedef struct {
    Group group; // its hosts are single names until they are folded
    Card card;
    const char *key;
} Pile;

typedef VEC(Pile *) Piles;

// The level is worth writing down only where the driver's number does not give it.
static Version raised_level(const Node *node, Capability cc) {
    Version implied = group_level(&(Group){.cc = cc, .driver = node->driver});
    return version_compare(node->cuda, implied) > 0 ? node->cuda : (Version){0};
}

static void make_key(Buffer *key, const Group *group, const Card *card) {
    buffer_clear(key);
    buffer_printf(key, "%d\n%s", card->foreign, card->name ? card->name : "");
    if (card->foreign)
        return;
    buffer_printf(key, "\n%d\n%d\n%s\n%d.%d", capability_number(group->cc), group->count,
                  group->driver.count ? group->driver.text : "", group->cuda.major,
                  group->cuda.minor);
    FOR_EACH (tag, group->tags)
        buffer_printf(key, "\n%s", *tag);
    // Unnamed cards are only known to be alike when all that is said of their nodes is alike.
    if (!card->name && !card->cc.major) {
        buffer_printf(key, "\n\n%s", card->trouble ? card->trouble : "");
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
            buffer_add(&key, node->host ? "" : "\nwithout a host");
            Pile *pile = map_get(&by_key, key.data);
            if (!pile) {
                pile = arena_alloc(sizeof *pile);
                *pile = (Pile){group, *card, text_copy(key.data)};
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
    const Pile *a = *(Pile *const *)first, *b = *(Pile *const *)second;
    if (!a->group.cc.major != !b->group.cc.major)
        return a->group.cc.major ? -1 : 1;
    int order = capability_compare(a->group.cc, b->group.cc);
    if (!order)
        order = text_compare_natural(a->card.name ? a->card.name : "",
                                     b->card.name ? b->card.name : "");
    if (!order && a->group.hosts.count && b->group.hosts.count)
        order = text_compare_natural(a->group.hosts.items[0], b->group.hosts.items[0]);
    return order ? order : strcmp(a->key, b->key);
}

static const char *base_name(const Group *group) {
    if (!group->cc.major)
        return "unresolved";
    Buffer name = {0};
    Strings words = text_words(
        text_lower(group->gpu && !text_starts(group->gpu, UNKNOWN_GPU_PREFIX) ? group->gpu : ""),
        " _-(),:.");
    FOR_EACH (word, words)
        if (!text_is_among(*word, "nvidia geforce tesla"))
            buffer_add_item(&name, "-", *word);
    return name.size ? name.data : text_format("sm%d", capability_number(group->cc));
}

// A number follows a name that another group has already.
static const char *unique_name(Map *uses, const char *base) {
    const char *name = base;
    int *count = map_get(uses, base);
    while (map_get(uses, name))
        name = text_format("%s-%d", base, ++*count + 1);
    map_set(uses, name, arena_alloc(sizeof(int)));
    return name;
}

static const char *where(const Group *group) {
    return group->hosts.count ? strings_sentence(group->hosts, "and", MOST_NAMED)
                              : "the machine described";
}

static void report_unresolved(Survey *survey, const Pile *pile) {
    const Card *card = &pile->card;
    const Resolution *resolution = survey_resolve_name(survey, card->name);
    const char *what = "the input does not say which GPU it has";
    if (card->name && resolution->outcome == NAME_AMBIGUOUS)
        what = text_format("'%s' may be %s", text_excerpt(card->name),
                           resolution_candidates_text(resolution));
    else if (card->name)
        what = text_format("'%s' is not a known GPU", text_excerpt(card->name));
    else if (card->trouble)
        what = text_format("it named no GPU, but said: %s", card->trouble);
    diag_error(survey->diags, STATUS_UNSERVED, "unresolved", "unresolved: %s: %s",
               where(&pile->group), what)
        ->fix = text_format("say which it is, in a file for -i or in the output, like this: %s",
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
    Map name_uses = {0};
    FOR_EACH (each, piles) {
        Group *group = &(*each)->group;
        if ((*each)->card.foreign) {
            diag_note(survey->diags, "not-nvidia", "skipped %s: '%s' is not an NVIDIA GPU",
                      where(group), text_excerpt(group->gpu ? group->gpu : "its device"));
            continue;
        }
        if (!group->cc.major && !group->gpu)
            group->gpu = text_format(UNKNOWN_GPU_PREFIX "%s", strings_join(group->hosts, ","));
        else if (reads_as_other_capability(survey, group))
            group->gpu = text_format(NUMBER_PREFIX "%s", group->gpu);
        if (!group->cc.major)
            report_unresolved(survey, *each);
        group->name = unique_name(&name_uses, base_name(group));
        VEC_PUSH(fleet, *group);
    }
    return fleet;
}
