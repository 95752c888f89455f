#include "read/packages/package.h"

const char *package_title(const Package *package) {
    if (!package->version)
        return package->name;
    return text_format("%s %s", package->name, package->version);
}

bool package_is_torch(const Package *package) {
    return text_is_among(package->name, "torch pytorch libtorch");
}

// An index takes only manylinux wheels, so one that is named plain linux was built from source. The
// tag inside tells nothing, since projects rename their wheels to publish them.
bool names_own_wheel(const char *text) {
    return strstr(text, "-linux_x86_64.whl") || strstr(text, "-linux_aarch64.whl");
}

const Package *records_package_of(const PackageRecords *records, const char *path) {
    const FileOwner *owner = map_get(&records->owners, path);
    if (!owner)
        return NULL;
    return owner->package;
}

// A pip package shares its site-packages. A conda package's prefix holds that further down.
const TorchSite *records_torch_beside(const PackageRecords *records, const Package *package) {
    if (!package || package->manager == MANAGER_DPKG)
        return NULL;
    FOR_EACH (site, records->torches) {
        const char *rest = text_after(site->root, package->root);
        if (!rest)
            continue;
        if (!*rest || (package->manager == MANAGER_CONDA && text_starts_nocase(rest, "lib/")))
            return site;
    }
    return NULL;
}
