// Where kubectl's JSON or YAML ends, when other text follows it.
#pragma once

#include "inventory/source.h"

// The document that starts at the source's next line, as a source of its own.
Source *kubernetes_extent_of(Source *source);
