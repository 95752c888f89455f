#include "core/request/inventory_places.h"

#include "core/probe/system.h"
#include "os/env.h"
#include "os/machine.h"
#include "os/path.h"

// Each place holds one inventory, under either of two names.
typedef struct {
    const char *usual;
    const char *other; // optional
    FleetSource source;
} InventoryPlace;

typedef VEC(InventoryPlace) InventoryPlaces;

static InventoryPlace place_in(const char *stem, FleetSource source) {
    return (InventoryPlace){text_format("%s.yaml", stem), text_format("%s.yml", stem), source};
}

static InventoryPlaces list_places(void) {
    InventoryPlaces places = {0};
    VEC_PUSH(places, place_in("gpuarch", FLEET_FROM_FOLDER));
    if (env_get(EXEC_INVENTORY_VARIABLE))
        VEC_PUSH(places, (InventoryPlace){env_get(EXEC_INVENTORY_VARIABLE), NULL, FLEET_FROM_EXEC});
    if (folder_for_user_settings())
        VEC_PUSH(places, place_in(path_join(folder_for_user_settings(), "gpuarch/gpuarch"),
                                  FLEET_FROM_USER));
    const char *site = system_path(folder_for_site_settings());
    VEC_PUSH(places, place_in(path_join(site, "gpuarch/gpuarch"), FLEET_FROM_SITE));
    return places;
}

// A link that leads nowhere counts as there, so that it is reported and not passed over.
static const char *find_at(InventoryPlace place, Diagnostics *diags) {
    bool has_other = place.other && path_is_entry(place.other);
    if (!path_is_entry(place.usual)) {
        if (has_other)
            return place.other;
        return NULL;
    }
    if (has_other && !path_same_file(place.usual, place.other))
        diag_add(diags, "two-inventories", "read %s, and not %s beside it", place.usual,
                 place.other)
            ->fix = "keep one of them, or name both with -i";
    return place.usual;
}

FoundInventory inventory_find(Diagnostics *diags) {
    if (env_get("GPUARCH_INVENTORY"))
        return (FoundInventory){env_get("GPUARCH_INVENTORY"), FLEET_FROM_VARIABLE};
    InventoryPlaces places = list_places();
    FOR_EACH (place, places) {
        const char *path = find_at(*place, diags);
        if (path)
            return (FoundInventory){path, place->source};
    }
    return (FoundInventory){0};
}

Strings inventory_places(void) {
    Strings paths = {0};
    InventoryPlaces places = list_places();
    FOR_EACH (place, places) {
        VEC_PUSH(paths, place->usual);
        if (place->other)
            VEC_PUSH(paths, place->other);
    }
    return paths;
}
