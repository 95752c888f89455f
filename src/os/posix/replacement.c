#include "os/replacement.h"

#include "base/arena.h"
#include "os/posix/posix.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { READ_AND_WRITE = 0666, ALL_MODE_BITS = 07777, LARGEST_ATTRIBUTE = 64 << 10 };
// The first byte of the attribute security.ima, where it holds a signature and not a mere hash.
enum { IMA_SIGNATURE = 3 };

struct Replacement {
    File *file;
    const char *source;    // a path from which the file can be linked
    const char *temporary; // its name until it is finished; NULL when it has none
};

static const char *temporary_beside(const char *path) {
    static unsigned count;
    return text_format("%s/" REPLACEMENT_PREFIX "%ld-%u", path_parent(path), (long)getpid(),
                       count++);
}

// A file without a name vanishes even when the process is killed. It takes /proc to name it later.
static bool open_without_name(Replacement *replacement, const char *folder) {
    int fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, READ_AND_WRITE);
    if (fd < 0)
        return false;
    replacement->source = text_format("/proc/self/fd/%d", fd);
    if (!path_exists(replacement->source)) {
        close(fd);
        return false;
    }
    replacement->file = file_from_descriptor(fd);
    return true;
}

Replacement *replacement_start(const char *path) {
    Replacement *replacement = arena_alloc(sizeof *replacement);
    if (!open_without_name(replacement, path_parent(path))) {
        replacement->temporary = temporary_beside(path);
        replacement->source = replacement->temporary;
        replacement->file = file_from_descriptor(
            open(replacement->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, READ_AND_WRITE));
    }
    if (!replacement->file)
        return NULL;
    // The lock ends with the process, and so tells a file in the making from an abandoned one.
    flock(replacement->file->fd, LOCK_EX | LOCK_NB);
    return replacement;
}

void replacement_remove_if_abandoned(const char *path) {
    if (!text_starts(path_name(path), REPLACEMENT_PREFIX))
        return;
    File *file = file_open(path);
    if (file && flock(file->fd, LOCK_SH | LOCK_NB) == 0)
        unlink(path);
    file_close(file);
}

File *replacement_file(Replacement *replacement) {
    return replacement->file;
}

// A label that the system gave the new file by itself may not be set again, even to the same value.
static bool copy_attribute(int from, int to, const char *name) {
    static char value[LARGEST_ATTRIBUTE];
    static char present[LARGEST_ATTRIBUTE];
    ssize_t size = fgetxattr(from, name, value, sizeof value);
    if (size < 0)
        return false;
    if (fgetxattr(to, name, present, sizeof present) == size &&
        memcmp(value, present, (size_t)size) == 0)
        return true;
    return fsetxattr(to, name, value, (size_t)size, 0) == 0;
}

static bool copy_attributes(int from, int to) {
    static char names[LARGEST_ATTRIBUTE];
    // The folder may have handed down an access list that the old file does not have.
    fremovexattr(to, "system.posix_acl_access");
    ssize_t size = flistxattr(from, names, sizeof names);
    if (size < 0)
        return errno == ENOTSUP;
    for (const char *name = names; name < names + size; name += strlen(name) + 1) {
        bool is_hash_of_old_file = text_is_among(name, "security.ima security.evm");
        if (!is_hash_of_old_file && !copy_attribute(from, to, name))
            return false;
    }
    return true;
}

bool replacement_inherit(Replacement *replacement, File *old) {
    int fd = replacement->file->fd;
    struct stat before;
    if (fstat(old->fd, &before) != 0)
        return false;
    // The owner comes first, since changing it clears capabilities and the set-user-ID bit.
    return fchown(fd, before.st_uid, before.st_gid) == 0 && copy_attributes(old->fd, fd) &&
           fchmod(fd, before.st_mode & ALL_MODE_BITS) == 0;
}

bool replacement_inherit_mode(Replacement *replacement, File *old) {
    struct stat before;
    if (fstat(old->fd, &before) != 0)
        return false;
    return fchmod(replacement->file->fd, before.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO)) == 0;
}

void remove_keeping_errno(const char *path) {
    int cause = errno;
    unlink(path);
    errno = cause;
}

bool replacement_flush(Replacement *replacement) {
    return fsync(replacement->file->fd) == 0;
}

// A link cannot replace a file, so the new file first gets a name beside the path. Returns that
// name, or NULL.
static const char *name_beside(Replacement *replacement, const char *path, bool is_first) {
    const char *name = replacement->temporary;
    if (is_first && name) {
        replacement->temporary = NULL;
        return name;
    }
    name = temporary_beside(path);
    if (linkat(AT_FDCWD, replacement->source, AT_FDCWD, name, AT_SYMLINK_FOLLOW) != 0)
        return NULL;
    return name;
}

size_t replacement_put(Replacement *replacement, Strings paths) {
    // Signals wait, so that none parts the links or leaves a temporary name behind.
    sigset_t before = signals_block();
    Strings beside = {0};
    FOR_EACH (path, paths) {
        const char *name = name_beside(replacement, *path, path == paths.items);
        if (!name)
            break;
        VEC_PUSH(beside, name);
    }
    size_t done = 0;
    if (beside.count == paths.count)
        while (done < beside.count && rename(beside.items[done], paths.items[done]) == 0)
            done++;
    for (size_t i = done; i < beside.count; i++)
        remove_keeping_errno(beside.items[i]);
    signals_restore(&before);
    return done;
}

void replacement_close(Replacement *replacement) {
    if (!replacement)
        return;
    if (replacement->temporary)
        remove_keeping_errno(replacement->temporary);
    file_close(replacement->file);
}

bool file_set_size(File *file, uint64_t size) {
    return ftruncate(file->fd, (off_t)size) == 0;
}

void file_start_saving(File *file) {
    sync_file_range(file->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
}

bool file_has_outer_signature(File *file) {
    static char value[LARGEST_ATTRIBUTE];
    return fgetxattr(file->fd, "security.ima", value, sizeof value) > 0 &&
           value[0] == IMA_SIGNATURE;
}
