// The `accept:` list of an inventory.
#pragma once

#include "core/inventory/yaml_tree.h"
#include "core/model/fleet.h"

// Adds the entries that are sound, and reports every error in the others.
void acceptances_read(const YamlNode *list, Acceptances *accepted, Diagnostics *diags);
// The group with all the words by which an entry can name it.
FindingGroup finding_group_of(const Group *group);
