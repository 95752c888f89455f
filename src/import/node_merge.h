#pragma once

#include "import/survey.h"

// Makes one list of the cards that several views of a node have. Each card must have been resolved,
// as far as its own view allows.
void node_merge_cards(Survey *survey, Node *node);
