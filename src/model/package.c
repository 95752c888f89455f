#include "model/package.h"

#include "base/text.h"

const char *package_title(const Package *package) {
    if (!package->version)
        return package->name;
    return text_format("%s %s", package->name, package->version);
}

bool package_is_torch(const Package *package) {
    return text_is_among(package->name, "torch pytorch libtorch");
}
