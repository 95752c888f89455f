#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arena.h"
#include "os/env.h"
#include "os/folder.h"
#include "os/machine.h"
#include "os/native.h"
#include "os/posix/posix.h"

static PathKind kind_of_entry(const char *folder, const struct dirent *entry) {
    FileInfo info;
    switch (entry->d_type) {
    case DT_REG:
        return PATH_FILE;
    case DT_DIR:
        return PATH_FOLDER;
    case DT_LNK:
        return PATH_LINK;
    case DT_UNKNOWN:
        // An entry that cannot be examined counts as a file, so that opening it reports why.
        if (!path_entry_info(path_join(folder, entry->d_name), &info))
            return PATH_FILE;
        return info.kind;
    default:
        return PATH_OTHER;
    }
}

bool native_folder_entries(const char *path, FolderEntries *entries) {
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (!entry)
            break;
        if (text_equal(entry->d_name, ".") || text_equal(entry->d_name, ".."))
            continue;
        VEC_PUSH(*entries, (FolderEntry){text_copy(entry->d_name), kind_of_entry(path, entry)});
    }
    int cause = errno;
    closedir(folder);
    errno = cause;
    return cause == 0;
}

bool native_folder_create(const char *path) {
    return mkdir(path, S_IRWXU | S_IRWXG | S_IRWXO) == 0;
}

const char *folder_for_temporaries(void) {
    return text_or(env_get("TMPDIR"), "/tmp");
}

// The XDG specification has a relative path in its variables ignored.
static const char *xdg_folder(const char *variable, const char *name_in_home) {
    const char *chosen = env_get(variable);
    if (chosen && path_is_absolute(chosen))
        return chosen;
    return env_get("HOME") ? path_join(path_absolute(env_get("HOME")), name_in_home) : NULL;
}

const char *folder_for_caches(void) {
    return xdg_folder("XDG_CACHE_HOME", ".cache");
}

const char *folder_for_user_settings(void) {
    return xdg_folder("XDG_CONFIG_HOME", ".config");
}

const char *folder_for_site_settings(void) {
    return "/etc";
}

struct FolderLock {
    int descriptor;
};

FolderLock *folder_lock(const char *path) {
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    while (flock(descriptor, LOCK_EX) != 0) {
        if (errno != EINTR) {
            close(descriptor);
            return NULL;
        }
    }
    FolderLock *lock = arena_alloc(sizeof *lock);
    lock->descriptor = descriptor;
    return lock;
}

void folder_unlock(FolderLock *lock) {
    if (lock)
        close_keeping_errno(lock->descriptor);
}
