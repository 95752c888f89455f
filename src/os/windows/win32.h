// What the files of this folder share. Windows speaks UTF-16, and the rest of the program UTF-8.
#pragma once

#include "os/handle.h"

#include <windows.h>

// Each gives arena memory.
wchar_t *wide_text(const char *text);
char *narrow_text(const wchar_t *text);
// A path for a system call. One that is too long for the usual form gets the prefix "\\?\".
wchar_t *wide_path(const char *path);
// A path that the system gave, without that prefix and with "/" between its parts.
const char *narrow_path(const wchar_t *path);
char *with_backslashes(const char *path);

// Puts the cause from GetLastError() into errno, where os_error() looks. Always returns false.
bool fail_with_last_error(void);
// The system's own words for GetLastError().
const char *last_error_text(void);

struct File {
    HANDLE handle;
    // Reading at an offset moves the handle's position, so the stream's own is kept meanwhile.
    bool is_displaced;
    LARGE_INTEGER stream_position;
};

// Opens a file or a folder, and leaves others free to read, write and delete it. NULL on failure.
File *file_open_with(const char *path, DWORD access, DWORD disposition, DWORD flags);
// Takes the result of CreateFileW(), and so gives NULL for an invalid handle.
File *file_from_handle(HANDLE handle);
// Puts a file in another's place in one step. A failure leaves its cause in errno.
bool rename_over(const char *from, const char *to);
void remove_keeping_errno(const char *path);
// As much of the size as one system call takes.
DWORD transfer_size(size_t size);
// From the attributes and the reparse tag of an entry.
PathKind kind_from_attributes(DWORD attributes, DWORD tag);
// From the system's count of 100 ns since 1601 to nanoseconds since 1970.
int64_t nanoseconds_from_ticks(int64_t ticks);
int64_t ticks_from_seconds(int64_t seconds);
