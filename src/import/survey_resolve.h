#pragma once

#include "import/survey.h"

// Finds each card's capability where the evidence allows, and merges the cards that several inputs
// saw on one host. A card that is left without a capability is unresolved.
void survey_resolve(Survey *survey);
