#include "commands/import/survey.h"

#include "base/arena.h"
#include "core/model/hostlist.h"

// A host comes again for each of its partitions.
enum { MOST_EXPANDED_HOSTS = 10 * HOSTLIST_MOST_HOSTS, MOST_ERRORS = 50, MOST_CARD_KINDS = 64 };

static SurveyNode *new_node(Survey *survey) {
    SurveyNode *node = arena_alloc(sizeof *node);
    VEC_PUSH(survey->nodes, node);
    return node;
}

SurveyNode *survey_node(Survey *survey, const char *host) {
    SurveyNode *node = map_get(&survey->by_host, host);
    if (!node) {
        node = new_node(survey);
        node->host = host;
        map_set(&survey->by_host, host, node);
    }
    return node;
}

static bool is_over_limit(const Survey *survey) {
    return survey->expanded > MOST_EXPANDED_HOSTS || survey->nodes.count > HOSTLIST_MOST_HOSTS;
}

SurveyNodes survey_nodes(Survey *survey, const char *hostlist, const char *place) {
    SurveyNodes nodes = {0};
    Strings hosts = {0};
    if (is_over_limit(survey))
        return nodes;
    if (!hostlist) {
        SurveyNode *node = new_node(survey);
        node->place = place;
        VEC_PUSH(nodes, node);
    }
    const char *error = NULL;
    if (hostlist)
        error = hostlist_expand(hostlist, &hosts);
    if (error)
        diag_bad_input(survey->diags, place,
                       text_format("'%s' is not a host list: %s", text_excerpt(hostlist), error),
                       "check that the line was not cut or wrapped");
    survey->expanded += hosts.count;
    FOR_EACH (host, hosts) {
        SurveyNode *node = survey_node(survey, *host);
        VEC_PUSH(nodes, node);
    }
    if (is_over_limit(survey))
        diag_bad_input(survey->diags, place,
                       text_format("the input has more than %d hosts, or names hosts more than %d "
                                   "times, which are the limits",
                                   HOSTLIST_MOST_HOSTS, MOST_EXPANDED_HOSTS),
                       NULL);
    return nodes;
}

bool survey_abandoned(const Survey *survey) {
    if (is_over_limit(survey))
        return true;
    // Only the newest entry is looked at, since this is asked for every line.
    return survey->diags->count > MOST_ERRORS && VEC_LAST(*survey->diags)->status == STATUS_INPUT;
}

static bool are_equal_words(Strings a, Strings b) {
    if (a.count != b.count)
        return false;
    for (size_t i = 0; i < a.count; i++)
        if (!text_equal(a.items[i], b.items[i]))
            return false;
    return true;
}

static bool are_equal_cards(const Card *a, const Card *b) {
    return text_equal(a->name, b->name) && capability_compare(a->cc, b->cc) == 0 &&
           !a->trouble == !b->trouble && are_equal_words(a->clues, b->clues);
}

static void report_too_many_kinds(const Survey *survey, const SurveyNode *node) {
    if (diag_status(survey->diags) != STATUS_INPUT)
        diag_bad_input(survey->diags, text_or(node->host, node->place),
                       text_format("one host has more than %d kinds of GPU, which is the limit",
                                   MOST_CARD_KINDS),
                       "check that each row names its host");
}

// Returns the equal card of the current view, or NULL after adding this one.
static Card *find_or_add(const Survey *survey, SurveyNode *node, Card card) {
    card.view = survey->view;
    bool is_known = false;
    FOR_EACH (seen, node->cards) {
        if (!are_equal_cards(seen, &card))
            continue;
        if (seen->view == card.view)
            return seen;
        is_known = true;
    }
    // A log may repeat a host's report without end, so a known card takes only half of the room.
    if (is_known && node->cards.count >= MOST_CARD_KINDS / 2)
        return NULL;
    if (node->cards.count < MOST_CARD_KINDS)
        VEC_PUSH(node->cards, card);
    else
        report_too_many_kinds(survey, node);
    return NULL;
}

void node_count_card(const Survey *survey, SurveyNode *node, Card card) {
    Card *seen = find_or_add(survey, node, card);
    if (seen && seen->count < HOSTLIST_MOST_HOSTS)
        seen->count += card.count;
}

// A host comes again for each partition, and a column of clues may then differ.
static void share_clues(const Survey *survey, SurveyNode *node, Card *card) {
    FOR_EACH (seen, node->cards) {
        if (seen->view != survey->view || !node->host || !text_equal(seen->name, card->name) ||
            seen->count != card->count || are_equal_words(seen->clues, card->clues))
            continue;
        Strings both = {0};
        strings_add_all(&both, seen->clues);
        FOR_EACH (clue, card->clues)
            strings_add_unique(&both, *clue);
        seen->clues = card->clues = both;
    }
}

// For input that gives totals and may repeat them.
static void node_state_cards(const Survey *survey, SurveyNode *node, Card card, const char *place) {
    card.place = text_or(card.place, place);
    share_clues(survey, node, &card);
    Card *seen = find_or_add(survey, node, card);
    if (seen && card.count > seen->count)
        seen->count = card.count;
}

void node_suspect_by_name(SurveyNode *node) {
    if (!node->gpu_sign && node->host && text_starts_nocase(node->host, "gpu"))
        node->gpu_sign = "no GPU is listed for it, though its name starts with 'gpu'";
}

void node_set_driver(SurveyNode *node, const char *version, const char *place) {
    Driver driver;
    if (!driver_parse(version, &driver))
        return;
    if (node->driver.count && driver_compare(driver, node->driver) >= 0)
        return;
    if (node->driver.count)
        node->cuda = (Version){0};
    node->driver = driver;
    node->driver_place = place;
}

static void take_driver_and_level(SurveyNode *node, const SurveyNode *said) {
    node_set_driver(node, text_or(said->driver.text, ""), said->driver_place);
    bool is_of_newer_driver = said->driver.count && driver_compare(said->driver, node->driver) > 0;
    if (!version_known(said->cuda) || is_of_newer_driver)
        return;
    if (!version_known(node->cuda) || version_compare(said->cuda, node->cuda) < 0)
        node->cuda = said->cuda;
}

SurveyNodes survey_add(Survey *survey, const char *hostlist, const SurveyNode *said) {
    SurveyNodes nodes = survey_nodes(survey, hostlist, said->place);
    FOR_EACH (each, nodes) {
        SurveyNode *node = *each;
        FOR_EACH (card, said->cards)
            node_state_cards(survey, node, *card, said->place);
        take_driver_and_level(node, said);
        strings_add_all(&node->tags, said->tags);
        node->gpu_sign = text_or(said->gpu_sign, node->gpu_sign);
        node->scheduled |= said->scheduled;
    }
    return nodes;
}

bool survey_is_first(Survey *survey, const char *text) {
    if (map_get(&survey->noted, text))
        return false;
    map_set(&survey->noted, text, survey);
    return true;
}

void node_set_cpu(SurveyNode *node, const char *architecture) {
    if (text_equal_nocase(architecture, "arm64"))
        architecture = "aarch64";
    if (*architecture && !text_is_among(text_lower(architecture), "x86_64 amd64"))
        VEC_PUSH(node->tags, architecture);
}
