// What the importers have seen so far: the nodes, merged by host name, and the cards in each.
#pragma once

#include "base/text.h"
#include "core/inventory/aliases.h"
#include "core/inventory/source.h"

typedef struct {
    const char *name;    // as the input spells it; NULL when it does not say
    const char *place;   // of the line that named it; optional
    Capability cc;       // reported, or found by survey_resolve()
    int count;           // 0 when unknown
    unsigned view;       // which view of the host it belongs to
    Strings clues;       // words about the node that may name the model, such as Slurm's features
    const char *trouble; // why it has no name, as a clause of a message; optional
    bool from_driver;    // not from a scheduler's configuration
    bool foreign;
    bool confirmed; // two views have it
} Card;

typedef VEC(Card) Cards;

typedef struct {
    const char *host;  // NULL for input that names none
    const char *place; // where a node without a name is described
    Cards cards;
    Strings tags;
    Driver driver;
    const char *driver_place;
    Version cuda;
    const char *gpu_sign; // what suggests a GPU that the scheduler does not list; optional
    bool scheduled;       // a scheduler lists it, and so knows whether it has GPUs
} SurveyNode;

typedef VEC(SurveyNode *) SurveyNodes;
typedef struct UnusedWords UnusedWords;

typedef struct {
    SurveyNodes nodes;
    Map by_host;
    // Each block of the input is a view of the hosts that it names. Within a view, the cards of a
    // host add up, while two views are taken to show the same cards.
    unsigned view;
    size_t expanded;           // host names made from lists so far
    size_t idle_lines;         // lines that no reader used, and that say nothing about GPUs
    VEC(UnusedWords *) unused; // what the other unused lines and cells name
    Map unused_by_words;
    Map variables; // of cloud configuration, that an input has given a value
    const Aliases *aliases;
    Map names;        // what each card name met so far means
    Map words;        // the same for clues
    Map noted;        // for survey_is_first()
    Strings inputs;   // the files that the user named; without any, no file is opened
    Strings included; // the files that a slurm.conf has included
    Diagnostics *diags;
} Survey;

// Adds the host if it is new.
SurveyNode *survey_node(Survey *survey, const char *host);
// The nodes of a host list. Reports a bad list, and returns none. Without a list, it gives one new
// node that has no name.
SurveyNodes survey_nodes(Survey *survey, const char *hostlist, const char *place);
// Gives each of those nodes what `said` holds: its cards as totals, its driver and CUDA level, its
// tags and its sign of a GPU. Returns the nodes.
SurveyNodes survey_add(Survey *survey, const char *hostlist, const SurveyNode *said);
// Whether this is the first time that it is asked about the text, so that a note is given once.
bool survey_is_first(Survey *survey, const char *text);
// Whether an error has made further reading pointless.
bool survey_abandoned(const Survey *survey);

// For input that lists each card: equal ones add up.
void node_count_card(const Survey *survey, SurveyNode *node, Card card);
// For an input that is silent on the node's GPUs: takes a name such as gpu07 for a sign of one.
void node_suspect_by_name(SurveyNode *node);
// Of two drivers for one host, the older is kept, and the CUDA level of the newer goes with it.
void node_set_driver(SurveyNode *node, const char *version, const char *place);
// Tags the node, unless its CPU is x86-64.
void node_set_cpu(SurveyNode *node, const char *architecture);
