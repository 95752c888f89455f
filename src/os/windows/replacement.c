#include "os/replacement.h"

#include "base/arena.h"
#include "os/windows/win32.h"

#include <errno.h>

enum { MOST_RENAME_TRIES = 20, RENAME_PAUSE_MS = 25 };

struct Replacement {
    File *file;
    const char *temporary; // its name until it is finished, and then NULL
};

static const char *temporary_beside(const char *path) {
    return file_create_unique(path_join(path_parent(path), REPLACEMENT_PREFIX));
}

// A file cannot be replaced while it is open, and a virus scanner opens each new one for a moment.
bool rename_over(const char *from, const char *to) {
    const wchar_t *wide_from = wide_path(from);
    const wchar_t *wide_to = wide_path(to);
    for (int tries = 1; !MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING); tries++) {
        DWORD code = GetLastError();
        bool may_pass = code == ERROR_ACCESS_DENIED || code == ERROR_SHARING_VIOLATION;
        if (!may_pass || tries == MOST_RENAME_TRIES)
            return fail_with_last_error();
        Sleep(RENAME_PAUSE_MS);
    }
    return true;
}

void remove_keeping_errno(const char *path) {
    int cause = errno;
    path_remove(path);
    errno = cause;
}

Replacement *replacement_start(const char *path) {
    Replacement *replacement = arena_alloc(sizeof *replacement);
    replacement->temporary = temporary_beside(path);
    if (!replacement->temporary)
        return NULL;
    DWORD access = GENERIC_READ | GENERIC_WRITE | WRITE_DAC;
    replacement->file = file_open_with(replacement->temporary, access, OPEN_EXISTING, 0);
    if (!replacement->file) {
        remove_keeping_errno(replacement->temporary);
        return NULL;
    }
    return replacement;
}

File *replacement_file(Replacement *replacement) {
    return replacement->file;
}

// The access list is taken over. The owner is not, since only an administrator may give a file
// away.
bool replacement_inherit(Replacement *replacement, File *old) {
    DWORD size = 0;
    GetKernelObjectSecurity(old->handle, DACL_SECURITY_INFORMATION, NULL, 0, &size);
    if (size == 0) // The file system keeps no such lists.
        return true;
    void *security = arena_alloc(size);
    if (!GetKernelObjectSecurity(old->handle, DACL_SECURITY_INFORMATION, security, size, &size))
        return fail_with_last_error();
    if (!SetKernelObjectSecurity(replacement->file->handle, DACL_SECURITY_INFORMATION, security))
        return fail_with_last_error();
    return true;
}

// There are no such bits: a file's name says whether it may be run.
bool replacement_inherit_mode(Replacement *replacement, File *old) {
    (void)replacement;
    (void)old;
    return true;
}

bool replacement_flush(Replacement *replacement) {
    return FlushFileBuffers(replacement->file->handle) || fail_with_last_error();
}

// A link cannot replace a file, so it is made under another name, which is returned.
static const char *link_beside(const char *source, const char *path) {
    const char *temporary = temporary_beside(path);
    if (!temporary || !path_remove(temporary))
        return NULL;
    if (CreateHardLinkW(wide_path(temporary), wide_path(source), NULL))
        return temporary;
    fail_with_last_error();
    return NULL;
}

size_t replacement_put(Replacement *replacement, Strings paths) {
    Strings beside = {0};
    VEC_PUSH(beside, replacement->temporary);
    replacement->temporary = NULL;
    while (beside.count < paths.count) {
        const char *name = link_beside(beside.items[0], paths.items[beside.count]);
        if (!name)
            break;
        VEC_PUSH(beside, name);
    }
    size_t done = 0;
    if (beside.count == paths.count)
        while (done < beside.count && rename_over(beside.items[done], paths.items[done]))
            done++;
    for (size_t i = done; i < beside.count; i++)
        remove_keeping_errno(beside.items[i]);
    return done;
}

// Opening a file without sharing fails for as long as its maker has it open.
void replacement_remove_if_abandoned(const char *path) {
    if (!text_starts(path_name(path), REPLACEMENT_PREFIX))
        return;
    HANDLE file = CreateFileW(wide_path(path), DELETE, 0, NULL, OPEN_EXISTING,
                              FILE_FLAG_DELETE_ON_CLOSE, NULL);
    if (file != INVALID_HANDLE_VALUE)
        CloseHandle(file);
}

void replacement_close(Replacement *replacement) {
    if (!replacement)
        return;
    file_close(replacement->file);
    if (replacement->temporary)
        remove_keeping_errno(replacement->temporary);
}

bool file_set_size(File *file, uint64_t size) {
    FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = (LONGLONG)size};
    if (!SetFileInformationByHandle(file->handle, FileEndOfFileInfo, &end, sizeof end))
        return fail_with_last_error();
    return true;
}

// Windows begins by itself.
void file_start_saving(File *file) {
    (void)file;
}

bool file_has_outer_signature(File *file) {
    (void)file;
    return false;
}
