#include "os/replacement.h"

#include "base/arena.h"
#include "os/windows/rename.h"
#include "os/windows/win32.h"

#include <errno.h>

struct Replacement {
    File *file;
    const char *temporary; // its name until it is finished, and then NULL
};

static const char *temporary_beside(const char *path) {
    return file_create_unique(path_join(path_parent(path), ".gpuarch-"));
}

static void remove_keeping_errno(const char *path) {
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

// A link cannot replace a file, so it is made under another name and renamed.
static bool link_over(const char *source, const char *path) {
    const char *temporary = temporary_beside(path);
    if (!temporary || !path_remove(temporary))
        return false;
    if (!CreateHardLinkW(wide_path(temporary), wide_path(source), NULL))
        return fail_with_last_error();
    if (rename_over(temporary, path))
        return true;
    remove_keeping_errno(temporary);
    return false;
}

bool replacement_finish(Replacement *replacement, Strings paths) {
    if (!FlushFileBuffers(replacement->file->handle))
        return fail_with_last_error();
    for (size_t i = 1; i < paths.count; i++)
        if (!link_over(replacement->temporary, paths.items[i]))
            return false;
    if (paths.count == 0)
        return true;
    if (!rename_over(replacement->temporary, paths.items[0]))
        return false;
    replacement->temporary = NULL;
    return true;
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
