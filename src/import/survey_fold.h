#pragma once

#include "import/survey.h"
#include "model/fleet.h"

// Folds equal nodes into groups, in a stable order. An unresolved group has no capability, and is
// reported with the alias that would settle it. Other vendors' devices are left out with a note.
Fleet survey_fold(Survey *survey);
