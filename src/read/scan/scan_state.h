// What the parts of the scan share.
#pragma once

#include "base/map.h"
#include "read/scan/examined.h"
#include "read/scan/scan.h"

typedef struct FileSystemRoot FileSystemRoot;

// How the scan came to a file.
typedef struct {
    FoundHow how;
    const char *operand;
    const char *container;
    Location needed_by;
    FileSystemRoot *root; // where its libraries are looked for; NULL in a package
    bool is_asked_for;    // it was named, or is part of a named package, so it must not go unread
    bool is_in_system;    // in the root of a file system, where some files are always private
} ScanOrigin;

// A scanned program or library whose needs are still to be followed.
typedef struct {
    FileSystemRoot *root;
    const char *path; // in that root
    const char *operand;
    const Linkage *linkage;
} LinkedFile;

// A link, or a Python setting, that is followed once all folders are scanned.
typedef struct {
    const char *path;
    ScanOrigin origin;
} FolderLink;

typedef struct ScanState {
    FileSystemRoot *host;
    Map examined_files; // of files on disk, by identity; files that hold nothing are left out
    Strings folders;    // the real paths of those that were named
    Strings caches;     // of installers, which were left out
    VEC(FolderLink) links;
    VEC(FolderLink) python_settings; // .pth files and pyvenv.cfg, which lead elsewhere too
    VEC(LinkedFile) unresolved;
    Map missing;      // the scan's missing libraries, each with the file that needs it
    size_t files_met; // with GPU code, counting each time that one is met again

    // What the file on disk that is being read has used up, with all that it holds.
    size_t members_read;
    uint64_t bytes_kept;
    size_t node_count; // in the trees of its images
} ScanState;
