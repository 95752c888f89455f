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
