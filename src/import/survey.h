// What the importers have seen so far: the nodes, merged by host name, and the cards in each.
#pragma once

#include "inventory/aliases.h"

typedef struct {
    const char *name;    // as the input spells it; NULL when it does not say
    Capability cc;       // reported, or found by survey_resolve()
    int count;           // 0 when unknown
    Strings clues;       // words about the node that may name the model, such as Slurm's features
    const char *trouble; // why the host gave no name; optional
    bool from_driver;    // not from a scheduler's configuration
    bool foreign;
    bool confirmed; // two inputs saw it
    size_t input;   // which input saw it
} Card;

typedef VEC(Card) Cards;

typedef struct {
    const char *host; // NULL for input that names none
    Cards cards;
    Strings tags;
    Driver driver;
    Version cuda;
    bool scheduled; // a scheduler lists it, and so knows whether it has GPUs
} Node;

typedef struct {
    VEC(Node *) nodes;
    Map by_host;
    Strings input_names; // all of them, known from the start
    size_t input;        // the one being read
    size_t expanded;     // host names made from lists so far
    const Aliases *aliases;
    Map names; // the Resolution of each card name met so far
    Map words; // the same for clues
    Diagnostics *diags;
} Survey;

typedef VEC(Node *) Nodes;

// Adds the host if it is new.
Node *survey_node(Survey *survey, const char *host);
// A new node, for a report that does not say which host it is of.
Node *survey_unnamed_node(Survey *survey);
// The nodes of a host list. Reports a bad list, and returns none.
Nodes survey_nodes(Survey *survey, const char *hostlist, const char *place);
// Whether an error has made further reading pointless.
bool survey_abandoned(const Survey *survey);

// For input that lists each card: equal ones add up.
void node_count_card(const Survey *survey, Node *node, Card card);
// For input that gives totals and may repeat them.
void node_state_cards(const Survey *survey, Node *node, Card card);
// Of two drivers for one host, the older is kept.
void node_set_driver(Node *node, const char *version);
// Tags the node, unless its CPU is x86-64.
void node_set_cpu(Node *node, const char *architecture);
