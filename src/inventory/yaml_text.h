#pragma once

#include <stdbool.h>

// A YAML scalar that every reader takes as this very text. It is quoted only where it has to be.
// `in_flow` is for use inside [ ] or { }.
const char *yaml_text(const char *text, bool in_flow);
