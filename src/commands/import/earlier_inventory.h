// The file that `import -o` is about to replace, and what of it is kept.
#pragma once

#include "commands/import/survey.h"
#include "core/inventory/inventory.h"

typedef struct {
    const char *path; // NULL where there is no such file, or an empty one
    Inventory inventory;
    const char *aliases_text; // its `aliases:` as they were typed; optional
    Buffer other_text;        // its policy, its accepted findings and its anchors
} EarlierInventory;

// Refuses a file that import did not write or that has errors, unless `may_replace` is set.
EarlierInventory earlier_inventory_read(const char *path, bool may_replace, Diagnostics *diags);
// Adds its aliases, but for those whose words `aliases` has already.
void earlier_inventory_lend_aliases(const EarlierInventory *earlier, Aliases *aliases);
// Gives its drivers to the nodes for which the input names none, as a scheduler never does.
void earlier_inventory_lend_drivers(const EarlierInventory *earlier, Survey *survey);
// Writes what is kept of it, and the further aliases that the fleet uses.
void earlier_inventory_write_kept(const EarlierInventory *earlier, Fleet fleet,
                                  const Aliases *aliases, Buffer *out);
// Refuses a fleet that lacks a capability of the earlier file, the hosts that had its oldest
// driver, or a host that was unresolved there.
void earlier_inventory_protect(const EarlierInventory *earlier, const Survey *survey, Fleet fleet);
