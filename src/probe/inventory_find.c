#include "probe/inventory_find.h"

#include "os/env.h"
#include "os/path.h"
#include "os/settings.h"
#include "probe/system.h"

// A link that leads nowhere counts as there, so that it is reported and not passed over.
static const char *find_with_either_ending(const char *stem, Diagnostics *diags) {
    const char *usual = text_format("%s.yaml", stem);
    const char *other = text_format("%s.yml", stem);
    if (!path_is_entry(usual)) {
        if (path_is_entry(other))
            return other;
        return NULL;
    }
    if (path_is_entry(other) && !path_same_file(usual, other))
        diag_warning(diags, "two-inventories", "read %s, and not %s beside it", usual, other)->fix =
            "keep one of them, or name both with -i";
    return usual;
}

const char *inventory_find(Diagnostics *diags) {
    if (env_get("GPUARCH_INVENTORY"))
        return env_get("GPUARCH_INVENTORY");

    Strings stems = {0};
    VEC_PUSH(stems, "gpuarch");
    if (folder_for_user_settings())
        VEC_PUSH(stems, path_join(folder_for_user_settings(), "gpuarch/gpuarch"));
    VEC_PUSH(stems, path_join(system_path(folder_for_site_settings()), "gpuarch/gpuarch"));
    FOR_EACH (stem, stems) {
        const char *path = find_with_either_ending(*stem, diags);
        if (path)
            return path;
    }
    return NULL;
}
