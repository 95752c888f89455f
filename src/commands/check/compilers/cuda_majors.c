#include "commands/check/compilers/cuda_majors.h"

static bool is_within_reach(const Surroundings *around, const ScannedFile *file) {
    Strings places = text_words("own wheels conda system", " ");
    FOR_EACH (place, places)
        if (surroundings_hold(around, *place, file))
            return true;
    return false;
}

// A package with builds for several major versions wants each, and is content with any one.
static bool is_wanted_library(VersionedLibraries wanted, VersionedLibrary library) {
    FOR_EACH (each, wanted)
        if (each->major == library.major && text_equal(each->name, library.name))
            return true;
    return false;
}

// The library of this name that is at hand, if none at hand is of a wanted major version.
static const ScannedFile *find_other_major(const Surroundings *around, VersionedLibraries wanted,
                                           const char *name) {
    const ScannedFile *other = NULL;
    FOR_EACH (file, around->scan->tied) {
        if (!text_equal(file->ties->identity.name, name) || !is_within_reach(around, file))
            continue;
        if (is_wanted_library(wanted, file->ties->identity))
            return NULL;
        other = file;
    }
    return other;
}

void cuda_majors_compare(const Surroundings *around, Diagnostics *diags) {
    VersionedLibraries wanted = surroundings_wanted(around);
    FOR_EACH (library, wanted) {
        const ScannedFile *other = find_other_major(around, wanted, library->name);
        if (!other)
            continue;
        int present = other->ties->identity.major;
        Diagnostic *entry =
            diag_add(diags, "cuda-major-differs",
                     "%s is built for CUDA %d and loads its %s library, but the one beside it is "
                     "of CUDA %d; it works only on a machine that has the other too",
                     surroundings_title(around), library->major, library->name, present);
        entry->detail = text_format("it has: %s", other->location.text);
        entry->fix = text_format("install a build of %s for CUDA %d, or give it an environment "
                                 "whose packages are all for CUDA %d",
                                 around->package->name, present, library->major);
        surroundings_mark_finding(around, entry);
        return;
    }
}
