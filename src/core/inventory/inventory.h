// The YAML inventory. Several files add up, and share their aliases.
#pragma once

#include "core/inventory/aliases.h"
#include "core/inventory/source.h"
#include "core/inventory/yaml_tree.h"
#include "core/model/fleet.h"
#include "core/model/policy.h"

enum { INVENTORY_VERSION = 1 };

// A group whose name is not resolved yet, since its alias may be in a later file.
typedef struct {
    Group group;
    const char *gpu_place;
    bool may_have_remarks; // a file's name may be "A100, rack 3", while an option lists only GPUs
} StatedGroup;

typedef struct {
    VEC(StatedGroup) groups;
    bool lists_groups; // a `groups:` key is there, even if empty
    Aliases aliases;
    Settings policy;
    Acceptances accepted;
    VEC(YamlNode) missing; // what an incomplete import left out
} Inventory;

// Reports every error that it finds.
void inventory_read(Inventory *inventory, Source *source, Diagnostics *diags);
void inventory_read_files(Inventory *inventory, Strings paths, Diagnostics *diags);
// A range stays one group, for fleet_expand().
Fleet inventory_resolve(const Inventory *inventory, Diagnostics *diags);
