// From the nodes that the readers saw to a fleet.
#pragma once

#include "commands/import/survey.h"
#include "core/model/fleet.h"

// Finds each card's capability where the evidence allows, and merges the cards that several inputs
// saw on one host. A card that is left without a capability is unresolved.
void survey_resolve(Survey *survey);

// Folds equal nodes into groups, in a stable order. An unresolved group has no capability, and is
// reported with the alias that would settle it. Other vendors' devices are left out with a note.
Fleet survey_fold(Survey *survey);
