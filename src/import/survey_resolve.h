#pragma once

#include "import/survey.h"

// Written before a name such as 80, which would else read back as a capability.
#define NUMBER_PREFIX "gpu:"

// Finds each card's capability where the evidence allows, and merges the cards that several inputs
// saw on one host. A card that is left without a capability is unresolved.
void survey_resolve(Survey *survey);
// The name by the site's aliases or the catalogue. A bare number such as 80 is no capability here.
const Resolution *survey_resolve_name(Survey *survey, const char *name);
