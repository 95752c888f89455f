#include "import/survey.h"

#include "base/arena.h"
#include "model/hostlist.h"

// A host comes again for each of its partitions.
enum { MOST_EXPANDED = 10 * HOSTLIST_MOST_HOSTS, MOST_ERRORS = 50, MOST_CARD_KINDS = 64 };

Node *survey_unnamed_node(Survey *survey) {
    Node *node = arena_alloc(sizeof *node);
    VEC_PUSH(survey->nodes, node);
    return node;
}

Node *survey_node(Survey *survey, const char *host) {
    Node *node = map_get(&survey->by_host, host);
    if (!node) {
        node = survey_unnamed_node(survey);
        node->host = host;
        map_set(&survey->by_host, host, node);
    }
    return node;
}

static bool is_over_limit(const Survey *survey) {
    return survey->expanded > MOST_EXPANDED || survey->nodes.count > HOSTLIST_MOST_HOSTS;
}

Nodes survey_nodes(Survey *survey, const char *hostlist, const char *place) {
    Nodes nodes = {0};
    Strings hosts = {0};
    if (is_over_limit(survey))
        return nodes;
    const char *error = hostlist_expand(hostlist, &hosts);
    if (error)
        diag_bad_input(survey->diags, place,
                       text_format("'%s' is not a host list: %s", text_excerpt(hostlist), error),
                       "check that the line was not cut or wrapped");
    survey->expanded += hosts.count;
    FOR_EACH (host, hosts) {
        Node *node = survey_node(survey, *host);
        VEC_PUSH(nodes, node);
    }
    if (is_over_limit(survey))
        diag_bad_input(survey->diags, place,
                       text_format("the input has more than %d hosts, or names hosts more than %d "
                                   "times, which are the limits",
                                   HOSTLIST_MOST_HOSTS, MOST_EXPANDED),
                       NULL);
    return nodes;
}

bool survey_abandoned(const Survey *survey) {
    return is_over_limit(survey) ||
           (survey->diags->count > MOST_ERRORS && diag_status(survey->diags) == STATUS_INPUT);
}

// Returns the equal card from the same input, or NULL after adding this one.
static Card *find_or_add(const Survey *survey, Node *node, Card card) {
    card.input = survey->input;
    FOR_EACH (seen, node->cards)
        if (seen->input == card.input && text_equal(seen->name, card.name) &&
            capability_compare(seen->cc, card.cc) == 0)
            return seen;
    if (node->cards.count < MOST_CARD_KINDS)
        VEC_PUSH(node->cards, card);
    else if (diag_status(survey->diags) != STATUS_INPUT)
        diag_bad_input(survey->diags, node->host,
                       text_format("one host has more than %d kinds of GPU, which is the limit",
                                   MOST_CARD_KINDS),
                       "check that each row names its host");
    return NULL;
}

void node_count_card(const Survey *survey, Node *node, Card card) {
    Card *seen = find_or_add(survey, node, card);
    if (seen && seen->count < HOSTLIST_MOST_HOSTS)
        seen->count += card.count;
}

void node_state_cards(const Survey *survey, Node *node, Card card) {
    Card *seen = find_or_add(survey, node, card);
    if (seen && card.count > seen->count)
        seen->count = card.count;
}

void node_set_driver(Node *node, const char *version) {
    Driver driver;
    if (driver_parse(version, &driver) &&
        (!node->driver.count || driver_compare(driver, node->driver) < 0))
        node->driver = driver;
}

void node_set_cpu(Node *node, const char *architecture) {
    if (text_equal(architecture, "arm64"))
        architecture = "aarch64";
    if (*architecture && !text_is_among(text_lower(architecture), "x86_64 amd64"))
        VEC_PUSH(node->tags, architecture);
}
