#include "os/handle.h"

#include "base/arena.h"
#include "os/folder.h"
#include "os/windows/win32.h"

#include <errno.h>

enum { LARGEST_TRANSFER = 1 << 30, MOST_NAME_TRIES = 1000, HIGH_HALF_SHIFT = 32 };

static File standard_input;
static File standard_output;
static File standard_error;

File *file_from_handle(HANDLE handle) {
    if (handle == INVALID_HANDLE_VALUE) {
        fail_with_last_error();
        return NULL;
    }
    File *file = heap_resize(NULL, sizeof *file);
    *file = (File){.handle = handle};
    return file;
}

File *file_open_with(const char *path, DWORD access, DWORD disposition, DWORD flags) {
    DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    // Without the flag for backups, a folder cannot be opened.
    return file_from_handle(CreateFileW(wide_path(path), access, sharing, NULL, disposition,
                                        flags | FILE_FLAG_BACKUP_SEMANTICS, NULL));
}

File *file_open(const char *path) {
    return file_open_with(path, GENERIC_READ, OPEN_EXISTING, 0);
}

File *file_open_stream(const char *path) {
    return file_open_with(path, GENERIC_READ, OPEN_EXISTING, FILE_FLAG_SEQUENTIAL_SCAN);
}

File *file_open_append(const char *path) {
    return file_open_with(path, FILE_APPEND_DATA | SYNCHRONIZE, OPEN_EXISTING, 0);
}

static File *create_unique(const char *path_start, DWORD flags, const char **path) {
    static unsigned serial;
    for (int tries = 0; tries < MOST_NAME_TRIES; tries++) {
        *path = text_format("%s%lx-%x", path_start, GetCurrentProcessId(), serial++);
        File *file = file_open_with(*path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW, flags);
        if (file || errno != EEXIST)
            return file;
    }
    return NULL;
}

// The file has a name here, but the system deletes it however the process ends.
File *file_open_temporary(void) {
    const char *path;
    return create_unique(path_join(folder_for_temporaries(), "gpuarch-"),
                         FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, &path);
}

const char *file_create_unique(const char *path_start) {
    const char *path;
    File *file = create_unique(path_start, 0, &path);
    if (!file)
        return NULL;
    file_close(file);
    return path;
}

File *file_standard_input(void) {
    standard_input.handle = GetStdHandle(STD_INPUT_HANDLE);
    return &standard_input;
}

File *file_standard_output(void) {
    standard_output.handle = GetStdHandle(STD_OUTPUT_HANDLE);
    return &standard_output;
}

File *file_standard_error(void) {
    standard_error.handle = GetStdHandle(STD_ERROR_HANDLE);
    return &standard_error;
}

void file_close(File *file) {
    if (!file || file == &standard_input || file == &standard_output || file == &standard_error)
        return;
    int cause = errno;
    CloseHandle(file->handle);
    free(file);
    errno = cause;
}

static uint64_t from_halves(DWORD high, DWORD low) {
    return (uint64_t)high << HIGH_HALF_SHIFT | low;
}

bool file_info(File *file, FileInfo *info) {
    *info = (FileInfo){.kind = PATH_OTHER};
    if (GetFileType(file->handle) != FILE_TYPE_DISK)
        return true;
    BY_HANDLE_FILE_INFORMATION facts;
    if (!GetFileInformationByHandle(file->handle, &facts))
        return fail_with_last_error();
    // A file system that lacks these leaves them at zero.
    FILE_BASIC_INFO dates = {0};
    FILE_ATTRIBUTE_TAG_INFO tag = {0};
    GetFileInformationByHandleEx(file->handle, FileBasicInfo, &dates, sizeof dates);
    if (facts.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT)
        GetFileInformationByHandleEx(file->handle, FileAttributeTagInfo, &tag, sizeof tag);

    info->kind = kind_from_attributes(facts.dwFileAttributes, tag.ReparseTag);
    info->size = from_halves(facts.nFileSizeHigh, facts.nFileSizeLow);
    info->identity.device = facts.dwVolumeSerialNumber;
    info->identity.number = from_halves(facts.nFileIndexHigh, facts.nFileIndexLow);
    info->link_count = facts.nNumberOfLinks;
    info->modified_ns = nanoseconds_from_ticks(dates.LastWriteTime.QuadPart);
    info->changed_ns = info->modified_ns;
    if (dates.ChangeTime.QuadPart)
        info->changed_ns = nanoseconds_from_ticks(dates.ChangeTime.QuadPart);
    return true;
}

// For output, a console counts only once it has agreed to obey colour codes.
bool file_is_terminal(File *file) {
    DWORD mode = 0;
    if (!GetConsoleMode(file->handle, &mode))
        return false;
    if (file == &standard_input)
        return true;
    return SetConsoleMode(file->handle, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

size_t file_terminal_columns(File *file) {
    CONSOLE_SCREEN_BUFFER_INFO screen;
    if (!GetConsoleScreenBufferInfo(file->handle, &screen))
        return 0;
    int columns = screen.srWindow.Right - screen.srWindow.Left + 1;
    return (size_t)columns;
}

DWORD transfer_size(size_t size) {
    return (DWORD)size_min(size, LARGEST_TRANSFER);
}

static OVERLAPPED go_to_offset(File *file, uint64_t offset) {
    if (!file->is_displaced)
        SetFilePointerEx(file->handle, (LARGE_INTEGER){.QuadPart = 0}, &file->stream_position,
                         FILE_CURRENT);
    file->is_displaced = true;
    OVERLAPPED place = {0};
    place.Offset = (DWORD)offset;
    place.OffsetHigh = (DWORD)(offset >> HIGH_HALF_SHIFT);
    return place;
}

static void return_to_stream(File *file) {
    if (file->is_displaced)
        SetFilePointerEx(file->handle, file->stream_position, NULL, FILE_BEGIN);
    file->is_displaced = false;
}

bool file_read_at(File *file, uint64_t offset, void *out, size_t size) {
    size_t done = 0;
    while (done < size) {
        OVERLAPPED place = go_to_offset(file, offset + done);
        DWORD got = 0;
        if (!ReadFile(file->handle, (char *)out + done, transfer_size(size - done), &got, &place))
            return fail_with_last_error();
        if (got == 0) {
            errno = EIO;
            return false;
        }
        done += got;
    }
    return true;
}

uint64_t file_hole_at(File *file, uint64_t offset) {
    (void)file;
    (void)offset;
    return 0;
}

bool file_read_next(File *file, void *out, size_t capacity, size_t *size) {
    return_to_stream(file);
    *size = 0;
    while (*size < capacity) {
        DWORD got = 0;
        // A pipe ends with an error.
        if (!ReadFile(file->handle, (char *)out + *size, transfer_size(capacity - *size), &got,
                      NULL))
            return GetLastError() == ERROR_BROKEN_PIPE || fail_with_last_error();
        if (got == 0)
            break;
        *size += got;
    }
    return true;
}

// Bytes would be read in the console's code page, which is seldom UTF-8.
static bool write_to_console(File *file, const char *bytes, size_t size) {
    const wchar_t *rest = wide_text(text_slice(bytes, size));
    while (*rest) {
        DWORD written = 0;
        if (!WriteConsoleW(file->handle, rest, transfer_size(wcslen(rest)), &written, NULL))
            return fail_with_last_error();
        rest += written;
    }
    return true;
}

bool file_write(File *file, const void *bytes, size_t size) {
    DWORD mode = 0;
    bool is_standard = file == &standard_output || file == &standard_error;
    if (size && is_standard && GetConsoleMode(file->handle, &mode))
        return write_to_console(file, bytes, size);
    return_to_stream(file);
    size_t done = 0;
    while (done < size) {
        const char *rest = (const char *)bytes + done;
        DWORD written = 0;
        if (!WriteFile(file->handle, rest, transfer_size(size - done), &written, NULL))
            return fail_with_last_error();
        done += written;
    }
    return true;
}

bool file_write_at(File *file, uint64_t offset, const void *bytes, size_t size) {
    size_t done = 0;
    while (done < size) {
        OVERLAPPED place = go_to_offset(file, offset + done);
        const char *rest = (const char *)bytes + done;
        DWORD written = 0;
        if (!WriteFile(file->handle, rest, transfer_size(size - done), &written, &place))
            return fail_with_last_error();
        done += written;
    }
    return true;
}
