// What a card's name says, and what the words about its node, such as Slurm's features, add.
#pragma once

#include "commands/import/survey.h"

// Written before a name such as 80 or ampere, which would else read back as a capability or a
// range.
#define PLAIN_NAME_PREFIX "gpu:"

// Goes by the site's aliases, then by the catalogue. A bare number such as 80 is no capability
// here, since a GRES type may be a memory size. NULL is an unknown name.
const Resolution *card_name_resolve(Survey *survey, const char *name);
// The cards that the name stands for, as aliases_split() gives them.
Strings card_name_split(Survey *survey, const char *name);
// Whether the card is a MIG slice.
bool card_is_slice(const Card *card);
// Whether the same view gives the node another card whose name says that it has this capability.
// Evidence for that capability is then about the other card.
bool card_has_sibling_with(Survey *survey, const SurveyNode *node, const Card *card, Capability cc);
// Whether the view that has the card gives the node no other.
bool card_is_alone(const SurveyNode *node, const Card *card);

// The word that best suggests that a node has an NVIDIA GPU, or NULL.
const char *clues_find_gpu_sign(Survey *survey, Strings words);
// The capability that a word such as GPU_CC:8.0 states outright, or an unknown one.
Capability clues_stated_capability(Survey *survey, const SurveyNode *node, const Card *card);
// Settles the card by a model among its clues, else by the highest of words such as cc80, else by
// the families among them. Clues that contradict each other settle nothing.
void clues_settle(Survey *survey, const SurveyNode *node, Card *card);
