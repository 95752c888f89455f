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

static bool was_built_from_source(const Package *package) {
    // PyTorch's own index has served wheels that are named plain linux, with +cu in the version.
    if (package_is_torch(package) && strstr(package_title(package), "+cu"))
        return false;
    return package->is_own;
}

bool file_is_own(const ScannedFile *file) {
    const Package *package = file->package;
    if (!file_may_be_own(file->library))
        return false;
    if (file->is_built || (package && was_built_from_source(package)))
        return true;
    if (file->library)
        return false;
    if (!package)
        return !is_system_library(file);
    if (package_is_known(package))
        return false;
    return package->origin != ORIGIN_INDEX || file->how == FOUND_NAMED;
}

bool package_is_in_environment(const Package *package) {
    return package && package->manager != MANAGER_DPKG;
}

bool operand_is_environment(const char *operand, const Scan *scan) {
    FOR_EACH (file, scan->found)
        if (file->is_own && !file->package && !file->is_from_machine &&
            text_equal(file->operand, operand))
            return false;
    Location named = location_on_disk(operand);
    FOR_EACH (package, scan->records.packages)
        if (package_is_in_environment(*package) && (location_lies_in((*package)->root, named) ||
                                                    location_lies_in(named, (*package)->root)))
            return true;
    return false;
}
