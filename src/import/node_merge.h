#pragma once

#include "import/survey.h"

// Makes one list of the cards that several inputs saw on a node. Each card must have been resolved,
// as far as its own input allows.
void node_merge_cards(Survey *survey, Node *node);
