// Reads the `accept:` list of an inventory.
#pragma once

#include "core/inventory/yaml_tree.h"

// Adds the entries that are sound, and reports every error in the others.
void acceptances_read(const YamlNode *list, Acceptances *accepted, Diagnostics *diags);
