#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "os/native.h"
#include "os/path.h"
#include "os/posix/posix.h"

const char *native_path_separators(void) {
    return "/";
}

size_t native_root_size(const char *path) {
    return *path == '/' ? 1 : 0;
}

const char *path_for_narrow_library(const char *path) {
    return path;
}

const char *path_absolute(const char *path) {
    char folder[PATH_MAX];
    if (path_is_absolute(path) || !getcwd(folder, sizeof folder))
        return path;
    return path_join(folder, path);
}

const char *path_real(const char *path) {
    char real[PATH_MAX];
    return realpath(path, real) ? text_copy(real) : NULL;
}

static PathKind kind_of_mode(mode_t mode) {
    if (S_ISREG(mode))
        return PATH_FILE;
    if (S_ISDIR(mode))
        return PATH_FOLDER;
    return S_ISLNK(mode) ? PATH_LINK : PATH_OTHER;
}

// The sum is unsigned so that a date centuries away wraps round and does not overflow.
static int64_t nanoseconds(struct timespec time) {
    const uint64_t per_second = 1000000000;
    return (int64_t)((uint64_t)time.tv_sec * per_second + (uint64_t)time.tv_nsec);
}

FileInfo file_info_from_stat(const struct stat *status) {
    return (FileInfo){
        .kind = kind_of_mode(status->st_mode),
        .size = (uint64_t)status->st_size,
        .identity = {status->st_dev, status->st_ino},
        .link_count = status->st_nlink,
        .modified_ns = nanoseconds(status->st_mtim),
        .changed_ns = nanoseconds(status->st_ctim),
    };
}

bool path_info(const char *path, FileInfo *info) {
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    *info = file_info_from_stat(&status);
    return true;
}

bool path_entry_info(const char *path, FileInfo *info) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return false;
    *info = file_info_from_stat(&status);
    return true;
}

bool path_is_program(const char *path) {
    return path_is_file(path) && access(path, X_OK) == 0;
}

const char *program_file_name(const char *name) {
    return name;
}

const char *native_program_at(const char *path) {
    return path_is_program(path) ? path : NULL;
}

const char *link_read(const char *path) {
    char target[PATH_MAX];
    ssize_t size = readlink(path, target, sizeof target);
    return size < 0 ? NULL : text_slice(target, (size_t)size);
}

bool link_create(const char *target, const char *path) {
    return symlink(target, path) == 0;
}

bool path_remove(const char *path) {
    return remove(path) == 0;
}

bool path_set_date(const char *path, int64_t seconds) {
    struct timespec date = {.tv_sec = (time_t)seconds};
    struct timespec accessed_and_modified[] = {date, date};
    return utimensat(AT_FDCWD, path, accessed_and_modified, 0) == 0;
}

const char *path_from_typed(const char *typed) {
    return typed;
}

Strings paths_from_typed(const char *typed) {
    Strings paths = {0};
    VEC_PUSH(paths, typed);
    return paths;
}
