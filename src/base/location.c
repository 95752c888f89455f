#include "base/location.h"

#include "base/arena.h"

Location location_on_disk(const char *path) {
    return (Location){.path = path, .text = path};
}

static Location location_under(const Location *archive, const char *path) {
    if (!archive)
        return location_on_disk(path);
    const char *text = text_format("%s!%s", archive->text, path);
    return (Location){archive, text + strlen(archive->text) + strlen("!"), text};
}

Location location_in_archive(Location archive, const char *path) {
    Location *kept = arena_alloc(sizeof *kept);
    *kept = archive;
    return location_under(kept, path);
}

Location location_with_path(Location neighbour, const char *path) {
    return location_under(neighbour.archive, path);
}

// NOLINTNEXTLINE(misc-no-recursion): archives are opened to a limited depth
Location location_copy(Location location) {
    if (!location.archive)
        return location_on_disk(text_copy(location.path));
    return location_in_archive(location_copy(*location.archive), location.path);
}

static const char *past_last_slash(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *location_name(Location location) {
    return past_last_slash(location.path);
}

Location location_folder(Location location) {
    size_t size = (size_t)(location_name(location) - location.path);
    return location_with_path(location, text_slice(location.path, size));
}

Location location_join(Location folder, const char *relative) {
    char *start = text_copy(folder.path);
    if (*start && !text_ends(start, "/"))
        start = text_format("%s/", start);
    while (text_starts(relative, "./") || (text_starts(relative, "../") && *start)) {
        if (text_starts(relative, "../")) {
            start[strlen(start) - 1] = '\0';
            start[past_last_slash(start) - start] = '\0';
        }
        relative = strchr(relative, '/') + 1;
    }
    return location_with_path(folder, text_format("%s%s", start, relative));
}

const char *location_disk_path(Location location) {
    while (location.archive)
        location = *location.archive;
    return location.path;
}

static bool share_archive(Location a, Location b) {
    while (a.archive && b.archive) {
        a = *a.archive;
        b = *b.archive;
        if (!text_equal(a.path, b.path))
            return false;
    }
    return !a.archive && !b.archive;
}

bool location_equal(Location a, Location b) {
    return text_equal(a.path, b.path) && share_archive(a, b);
}

const char *location_below(Location location, Location folder) {
    const char *rest = text_after(location.path, folder.path);
    if (!rest || !share_archive(location, folder))
        return NULL;
    if (!*rest || !*folder.path || text_ends(folder.path, "/"))
        return rest;
    return text_after(rest, "/");
}

bool location_lies_in(Location location, Location place) {
    for (const Location *step = &location; step; step = step->archive) {
        if (location_below(*step, place))
            return true;
    }
    return false;
}
