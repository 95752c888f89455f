#include "probe/inventory_find.h"

#include "os/env.h"
#include "os/path.h"
#include "os/settings.h"
#include "probe/system.h"

// Each place holds one inventory, under either of two names.
typedef struct {
    const char *usual;
    const char *other; // optional
} Place;

typedef VEC(Place) Places;

static Place place_in(const char *stem) {
    return (Place){text_format("%s.yaml", stem), text_format("%s.yml", stem)};
}

static Places list_places(void) {
    Places places = {0};
    VEC_PUSH(places, place_in("gpuarch"));
    if (env_get(EXEC_INVENTORY_VARIABLE))
        VEC_PUSH(places, (Place){.usual = env_get(EXEC_INVENTORY_VARIABLE)});
    if (folder_for_user_settings())
        VEC_PUSH(places, place_in(path_join(folder_for_user_settings(), "gpuarch/gpuarch")));
    const char *site = system_path(folder_for_site_settings());
    VEC_PUSH(places, place_in(path_join(site, "gpuarch/gpuarch")));
    return places;
}

// A link that leads nowhere counts as there, so that it is reported and not passed over.
static const char *find_at(Place place, Diagnostics *diags) {
    bool has_other = place.other && path_is_entry(place.other);
    if (!path_is_entry(place.usual)) {
        if (has_other)
            return place.other;
        return NULL;
    }
    if (has_other && !path_same_file(place.usual, place.other))
        diag_warning(diags, "two-inventories", "read %s, and not %s beside it", place.usual,
                     place.other)
            ->fix = "keep one of them, or name both with -i";
    return place.usual;
}

const char *inventory_find(Diagnostics *diags) {
    if (env_get("GPUARCH_INVENTORY"))
        return env_get("GPUARCH_INVENTORY");
    Places places = list_places();
    FOR_EACH (place, places) {
        const char *path = find_at(*place, diags);
        if (path)
            return path;
    }
    return NULL;
}

Strings inventory_places(void) {
    Strings paths = {0};
    Places places = list_places();
    FOR_EACH (place, places) {
        VEC_PUSH(paths, place->usual);
        if (place->other)
            VEC_PUSH(paths, place->other);
    }
    return paths;
}
