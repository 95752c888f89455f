// JSON is YAML, but for one thing: it writes a character beyond U+FFFF as two escapes,
// \ud83d\ude00, which YAML forbids.
#pragma once

#include "inventory/source.h"

// The text with each such pair as YAML's one escape. Half of a pair becomes U+FFFD.
Source *json_escapes_for_yaml(Source *json);
