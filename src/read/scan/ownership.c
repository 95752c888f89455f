#include "read/scan/ownership.h"

// The loader's own folders hold what the system's packages put there.
static bool is_system_library(const ScannedFile *file) {
    const char *path = location_disk_path(file->location);
    return file->how == FOUND_NEEDED &&
           (text_starts(path, "/usr/lib") || text_starts(path, "/lib"));
}

bool file_may_be_own(const KnownLibrary *library) {
    return !library || library->maker != MAKER_NVIDIA;
}

bool file_is_own(const ScannedFile *file) {
    const Package *package = file->package;
    if (!file_may_be_own(file->library))
        return false;
    // PyTorch's own index has served wheels that are named plain linux, with +cu in the version.
    if (package && package_is_torch(package) && strstr(package_title(package), "+cu"))
        return false;
    if (package)
        return package->is_own;
    return !file->library && !is_system_library(file);
}
