// Paths, and what they lead to. They are UTF-8, and those made here are joined with "/", which
// every system takes. After a failure, os_error() gives the cause.
#pragma once

#include "base/text.h"
#include "os/error.h"

typedef enum {
    PATH_OTHER, // a pipe, a device or a socket
    PATH_FILE,
    PATH_FOLDER,
    PATH_LINK,
} PathKind;

// Equal for all names of one file.
typedef struct {
    uint64_t device;
    uint64_t number;
} FileIdentity;

typedef struct {
    PathKind kind;
    uint64_t size;
    FileIdentity identity;
    uint64_t link_count; // how many hard links it has
    int64_t modified_ns; // when its contents last changed, in nanoseconds since 1970
    int64_t changed_ns;  // when anything about it last changed; no program can set this
} FileInfo;

const char *path_join(const char *folder, const char *name);
const char *path_parent(const char *path);
const char *path_name(const char *path);
bool path_is_absolute(const char *path);
// Whether it holds a separator, and so is more than a bare name.
bool path_has_folder(const char *path);
const char *path_absolute(const char *path);
// With symbolic links resolved; NULL when it does not exist.
const char *path_real(const char *path);

// Describes what the path leads to, following links.
bool path_info(const char *path, FileInfo *info);
// Describes the entry itself, which may be a link.
bool path_entry_info(const char *path, FileInfo *info);
// The identity as a key for a Map.
const char *file_identity_key(FileIdentity identity);
bool path_exists(const char *path);
// Also true for a link that leads nowhere.
bool path_is_entry(const char *path);
bool path_is_file(const char *path);
bool path_is_folder(const char *path);
bool path_is_program(const char *path);
bool path_same_file(const char *a, const char *b);

// With "/" for every separator, so that paths can be compared and split as text.
const char *path_with_slashes(const char *path);
// For a library that cannot open a path beyond ASCII on Windows: there it gives such a path's short
// form, where the drive keeps one. Otherwise it gives the path itself.
const char *path_for_narrow_library(const char *path);
// The name of a program's file: "nvcc", or "nvcc.exe" on Windows.
const char *program_file_name(const char *name);
// Every program of this name on PATH, in order.
Strings path_find_programs(const char *name);
// The first of them, or the name itself when it holds a folder; NULL when there is no such program.
const char *path_find_program(const char *name);

// What a symbolic link holds, or NULL.
const char *link_read(const char *path);
bool link_create(const char *target, const char *path);
// Removes a file, a link or an empty folder.
bool path_remove(const char *path);
// Sets the date of a file, in seconds since 1970.
bool path_set_date(const char *path, int64_t seconds);

// Paths are compared and split as text, so each that the user types is first given one spelling.

// On Windows: with "/" for every separator, and each name that exists in the letter case that it
// has on disk. Elsewhere a path is spelled in one way already.
const char *path_from_typed(const char *typed);
// The same for a word that may hold wildcards, which no shell of Windows expands for a program.
// As in a POSIX shell, a word that fits nothing stays as it is.
Strings paths_from_typed(const char *typed);
