#include <errno.h>

#include "base/arena.h"
#include "os/folder.h"
#include "os/native.h"
#include "os/windows/win32.h"

bool native_folder_entries(const char *path, FolderEntries *entries) {
    WIN32_FIND_DATAW found;
    HANDLE search = FindFirstFileExW(wide_path(path_join(path, "*")), FindExInfoBasic, &found,
                                     FindExSearchNameMatch, NULL, FIND_FIRST_EX_LARGE_FETCH);
    if (search == INVALID_HANDLE_VALUE) {
        // The root of an empty drive has no entry at all, not even ".".
        if (GetLastError() == ERROR_FILE_NOT_FOUND)
            return path_is_folder(path);
        return fail_with_last_error();
    }
    do {
        const char *name = narrow_text(found.cFileName);
        PathKind kind = kind_from_attributes(found.dwFileAttributes, found.dwReserved0);
        if (!text_equal(name, ".") && !text_equal(name, ".."))
            VEC_PUSH(*entries, (FolderEntry){name, kind});
    } while (FindNextFileW(search, &found));
    bool ok = GetLastError() == ERROR_NO_MORE_FILES || fail_with_last_error();
    FindClose(search);
    return ok;
}

bool native_folder_create(const char *path) {
    return CreateDirectoryW(wide_path(path), NULL) || fail_with_last_error();
}

const char *folder_for_temporaries(void) {
    wchar_t folder[MAX_PATH + 1] = L".";
    GetTempPathW(COUNT_OF(folder), folder);
    return narrow_path(folder);
}

const char *folder_for_caches(void) {
    return env_get("LOCALAPPDATA") ? path_absolute(env_get("LOCALAPPDATA")) : NULL;
}

struct FolderLock {
    HANDLE mutex;
};

// Windows cannot lock a folder, so one mutex stands for all of them.
FolderLock *folder_lock(const char *path) {
    (void)path;
    HANDLE mutex = CreateMutexW(NULL, FALSE, L"Local\\gpuarch-folder-lock");
    if (!mutex)
        return NULL;
    WaitForSingleObject(mutex, INFINITE);
    FolderLock *lock = arena_alloc(sizeof *lock);
    lock->mutex = mutex;
    return lock;
}

void folder_unlock(FolderLock *lock) {
    if (!lock)
        return;
    ReleaseMutex(lock->mutex);
    CloseHandle(lock->mutex);
}
