#include "os/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

const char *env_get(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *path_join(const char *folder, const char *name) {
    return text_format("%s%s%s", folder, text_ends(folder, "/") ? "" : "/", name);
}

const char *path_parent(const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : text_slice(path, (size_t)(slash - path));
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_absolute(const char *path) {
    char folder[PATH_MAX];
    return *path != '/' && getcwd(folder, sizeof folder) ? path_join(folder, path) : path;
}

const char *path_real(const char *path) {
    char real[PATH_MAX];
    return realpath(path, real) ? text_copy(real) : NULL;
}

bool path_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool path_is_entry(const char *path) {
    struct stat info;
    return lstat(path, &info) == 0;
}

bool path_is_program(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode) && access(path, X_OK) == 0;
}

bool path_same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static Strings search_path(const char *name, size_t limit) {
    Strings found = {0};
    Strings folders = text_words(env_get("PATH") ? env_get("PATH") : "", ":");
    for (size_t i = 0; i < folders.count && found.count < limit; i++) {
        const char *path = path_join(folders.items[i], name);
        if (path_is_program(path))
            VEC_PUSH(found, path_absolute(path));
    }
    return found;
}

Strings path_find_programs(const char *name) {
    return search_path(name, SIZE_MAX);
}

const char *path_find_program(const char *name) {
    if (strchr(name, '/'))
        return path_is_program(name) ? path_absolute(name) : NULL;
    Strings found = search_path(name, 1);
    return found.count ? found.items[0] : NULL;
}

bool folder_list(const char *path, Strings *names) {
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            VEC_PUSH(*names, text_copy(entry->d_name));
    closedir(folder);
    strings_sort_unique(names);
    return true;
}

Strings folder_find(const char *path, const char *prefix) {
    Strings names = {0}, paths = {0};
    folder_list(path, &names);
    FOR_EACH (name, names)
        if (text_starts(*name, prefix))
            VEC_PUSH(paths, path_join(path, *name));
    return paths;
}

bool folder_create(const char *path) {
    char *partial = text_copy(path);
    for (char *slash = partial; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(partial, 0777);
        *slash = '/';
    }
    return mkdir(path, 0777) == 0 || errno == EEXIST;
}

bool file_read(const char *path, size_t limit, Buffer *contents) {
    // Without O_NONBLOCK, a FIFO in the file's place would block for ever.
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    char block[16384];
    ssize_t size;
    while ((size = read(fd, block, sizeof block)) > 0 && contents->size + (size_t)size <= limit)
        buffer_add_bytes(contents, block, (size_t)size);
    int cause = size > 0 ? EFBIG : errno;
    close(fd);
    errno = cause;
    return size == 0;
}

const char *file_text(const char *path) {
    Buffer contents = {0};
    return file_read(path, (size_t)16 << 20, &contents) ? buffer_text(&contents) : NULL;
}

const char *file_stamp(const char *path) {
    struct stat info;
    if (stat(path, &info) != 0)
        return text_format("%s absent", path);
    return text_format("%s %ju %jd %jd.%ld %jd.%ld", path, (uintmax_t)info.st_ino,
                       (intmax_t)info.st_size, (intmax_t)info.st_mtim.tv_sec, info.st_mtim.tv_nsec,
                       (intmax_t)info.st_ctim.tv_sec, info.st_ctim.tv_nsec);
}

bool fd_write_all(int fd, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

static bool holds_already(const char *path, const Buffer *contents) {
    Buffer old = {0};
    return file_read(path, contents->size, &old) && old.size == contents->size &&
           memcmp(buffer_text(&old), buffer_text(contents), old.size) == 0;
}

static bool write_and_close(int fd, const Buffer *contents, bool sync) {
    bool ok = fd_write_all(fd, contents->data, contents->size) && (!sync || fsync(fd) == 0);
    int cause = errno;
    if (close(fd) != 0 && ok)
        return false;
    errno = cause;
    return ok;
}

static bool rename_over(const char *path, const Buffer *contents, mode_t mode, bool sync) {
    char *temporary = text_format("%s/.gpuarch-XXXXXX", path_parent(path));
    int fd = mkstemp(temporary);
    if (fd < 0)
        return false;
    fchmod(fd, mode);
    if (write_and_close(fd, contents, sync) && rename(temporary, path) == 0)
        return true;
    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

bool file_replace(const char *path, const Buffer *contents, FileUse use) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) { // such as /dev/stdout, which must not be replaced
        int fd = use == FILE_DURABLE ? open(path, O_WRONLY | O_CLOEXEC) : -1;
        return fd >= 0 && write_and_close(fd, contents, false);
    }
    if (exists && holds_already(path, contents))
        return true;
    mode_t mask = umask(0);
    umask(mask);
    mode_t mode = exists ? old.st_mode & 0777 : (use == FILE_PROGRAM ? 0777 : 0666) & ~mask;
    const char *real = exists ? path_real(path) : NULL; // a link stays a link

    // Signals wait, so that none leaves the temporary file behind.
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    bool ok = rename_over(real ? real : path, contents, mode, use == FILE_DURABLE);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return ok;
}
