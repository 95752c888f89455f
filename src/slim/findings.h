// Says which files were left as they are, and why.
#pragma once

#include "slim/slim.h"

void slim_findings_report(const Slimming *slimming, SlimResults results);
// Also says what else a change in place touches.
void slim_findings_in_place(const Slimming *slimming, SlimResults results);
