// A file system in which paths and links resolve: this machine's, an unpacked root's or an
// image's. In the last two, nothing leads out to this machine.
#pragma once

#include <stdbool.h>

#include "read/scan/image/tree.h"
#include "read/scan/scan_state.h"

// These tell whether a folder is taken for the unpacked root of a file system.
bool folder_is_called_root(const char *folder);
bool folder_is_surely_root(const char *folder);
// A folder that the user names needs less proof than one that is come upon.
bool folder_is_likely_root(const char *folder);
bool folder_is_host_root(const char *folder);
// The unpacked root that the path leads into, as it is spelled, or NULL.
const char *enclosing_root_folder(const char *path);

// What to open for a named path, so that an absolute link cannot lead out of a root around it.
// NULL when nothing is there in that root.
const char *root_folder_locate(const char *path);

typedef struct LoaderSettings LoaderSettings;

struct FileSystemRoot {
    Scan *scan;
    const char *name;         // as the user knows it; NULL for this machine's
    Location top;             // of an image or an unpacked root
    ImageTree *tree;          // of an image
    Strings library_path;     // its LD_LIBRARY_PATH
    LoaderSettings *settings; // read on first use
    Map libraries_at_hand; // the names of those that were scanned, or that a scanned program loads
    Map candidates;        // the files that have been looked for, by path
};

typedef struct {
    const char *path;       // in the root, with links resolved
    ExaminedFile *examined; // NULL when it holds nothing of interest
} RootFile;

FileSystemRoot *root_of_host(Scan *scan);
FileSystemRoot *root_of_folder(Scan *scan, const char *folder);
FileSystemRoot *root_of_image(Scan *scan, Location image, ImageTree *tree);

// A path in the root as the user sees it, and the other way round.
Location root_location(const FileSystemRoot *root, const char *path);
const char *root_inner_path(const FileSystemRoot *root, Location location);
// With links resolved; NULL when nothing is there.
const char *root_real_path(const FileSystemRoot *root, const char *path);
Strings root_list(const FileSystemRoot *root, const char *folder);
// One of the loader's settings, with a NUL after it; NULL when there is no such file.
const char *root_setting(const FileSystemRoot *root, const char *path, size_t *size);
// False when there is no such file. One on disk is examined, unless it has been already.
bool root_find_file(FileSystemRoot *root, const char *path, const ScanOrigin *origin,
                    RootFile *file);

// Where a system's loader looks for a library once the program's own folders have failed.

// Whether the path is that of /etc/ld.so.cache or of one of the files that it is made from.
bool loader_is_setting(const char *path);
// The paths to try for this name, in order. Some may be of another processor's libraries.
Strings loader_system_paths(FileSystemRoot *root, const char *name);
// Reads the settings, which must not land in a short-lived arena.
void loader_read_settings(FileSystemRoot *root);
