// Where a file or a folder lies: on disk, or in an archive or an image that has a location itself.
#pragma once

#include "base/text.h"

typedef struct Location {
    const struct Location *archive; // the archive or the image that holds it; NULL on disk
    const char *path;               // on disk, or from the top of that archive
    const char *text;               // for people, with "!" after each archive: x.whl!p/a.so
} Location;

typedef VEC(Location) Locations;

// The path is not copied.
Location location_on_disk(const char *path);
Location location_in_archive(Location archive, const char *path);
// Another path on the same disk, or in the same archive. The path is not copied.
Location location_with_path(Location neighbour, const char *path);
// A copy of all of it in the current arena.
Location location_copy(Location location);

// The path of a folder may end with a slash, and is empty for the top of an archive.

// The folder that holds it, with a slash at its end.
Location location_folder(Location location);
// Each leading ".." of the relative path takes one name off the folder.
Location location_join(Location folder, const char *relative);
const char *location_name(Location location);
// The file on disk that it is, or that it is packed in.
const char *location_disk_path(Location location);

bool location_equal(Location a, Location b);
// The path from the folder to the location, with no archive between them. Otherwise NULL.
const char *location_below(Location location, Location folder);
// Whether the place is the location itself, or a folder or an archive around it at any depth.
bool location_lies_in(Location location, Location place);
