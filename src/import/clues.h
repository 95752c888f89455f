// What the words about a node, such as Slurm's features, say of a card that its name leaves open.
#pragma once

#include "import/survey.h"

// The word that best suggests that a node has an NVIDIA GPU, or NULL.
const char *clues_find_gpu_sign(Survey *survey, Strings words);
// The capability that a word such as GPU_CC:8.0 states outright, or an unknown one.
Capability clues_stated_capability(Survey *survey, const Node *node, const Card *card);
// Settles the card by a model among its clues, else by the highest of words such as cc80, else by
// the families among them. Clues that contradict each other settle nothing.
void clues_settle(Survey *survey, const Node *node, Card *card);
