#include "core/request/inventory_places.h"

#include "core/probe/system.h"
#include "os/env.h"
#include "os/file.h"
#include "os/machine.h"

// Each place holds one inventory, under either of two names.
typedef struct {
    const char *usual;
    const char *other; // optional
    FleetSource source;
} InventoryPlace;

typedef VEC(InventoryPlace) InventoryPlaces;

static InventoryPlace inventory_place_at(const char *stem, FleetSource source) {
    return (InventoryPlace){text_format("%s.yaml", stem), text_format("%s.yml", stem), source};
}

static InventoryPlaces list_places(void) {
    InventoryPlaces places = {0};
    VEC_PUSH(places, inventory_place_at("gpuarch", FLEET_FROM_FOLDER));
    if (env_get(EXEC_INVENTORY_VARIABLE))
        VEC_PUSH(places, (InventoryPlace){env_get(EXEC_INVENTORY_VARIABLE), NULL, FLEET_FROM_EXEC});
    if (folder_for_user_settings())
        VEC_PUSH(places,
                 inventory_place_at(path_join(folder_for_user_settings(), "gpuarch/gpuarch"),
                                    FLEET_FROM_USER));
    // The XDG specification has a relative path in its variables ignored.
    Strings site_folders = env_list("XDG_CONFIG_DIRS");
    FOR_EACH (folder, site_folders)
        if (path_is_absolute(*folder))
            VEC_PUSH(places,
                     inventory_place_at(path_join(*folder, "gpuarch/gpuarch"), FLEET_FROM_SITE));
    const char *site = system_path(folder_for_site_settings());
    VEC_PUSH(places, inventory_place_at(path_join(site, "gpuarch/gpuarch"), FLEET_FROM_SITE));
    return places;
}

// A link that leads nowhere counts as there, so that it is reported and not passed over.
static const char *find_at(InventoryPlace place, Diagnostics *diags) {
    bool has_other = place.other && path_is_entry(place.other);
    if (!path_is_entry(place.usual))
        return has_other ? place.other : NULL;
    if (has_other && !path_same_file(place.usual, place.other))
        diag_add(diags, "two-inventories", "read %s, and not %s beside it", place.usual,
                 place.other)
            ->fix = "keep one of them, or name both with -i";
    return place.usual;
}

static void note_hidden_inventory(const char *named, InventoryPlace in_folder, Diagnostics *diags) {
    const char *hidden = find_at(in_folder, &(Diagnostics){0});
    if (hidden && !path_same_file(hidden, named))
        diag_add(diags, "inventory-hidden", "read %s, from $GPUARCH_INVENTORY, and not ./%s", named,
                 hidden)
            ->fix = "unset GPUARCH_INVENTORY";
}

FoundInventory inventory_find(Diagnostics *diags) {
    InventoryPlaces places = list_places();
    const char *named = env_get("GPUARCH_INVENTORY");
    if (named) {
        note_hidden_inventory(named, places.items[0], diags);
        return (FoundInventory){named, FLEET_FROM_VARIABLE};
    }
    FOR_EACH (place, places) {
        const char *path = find_at(*place, diags);
        if (path)
            return (FoundInventory){path, place->source};
    }
    return (FoundInventory){0};
}

Strings inventory_default_paths(void) {
    Strings paths = {0};
    InventoryPlaces places = list_places();
    FOR_EACH (place, places) {
        if (place->source != FLEET_FROM_USER && place->source != FLEET_FROM_SITE)
            continue;
        VEC_PUSH(paths, path_with_slashes(place->usual));
        VEC_PUSH(paths, path_with_slashes(place->other));
    }
    return paths;
}
