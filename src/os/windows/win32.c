#include "os/windows/win32.h"

#include "base/arena.h"

#include <errno.h>

#define LONG_PREFIX "\\\\?\\"
#define LONG_NETWORK_PREFIX "\\\\?\\UNC\\"
#define NETWORK_PREFIX "\\\\"
#define DEVICE_PREFIX "\\\\.\\"

// A folder's path must leave room for a short file name within MAX_PATH.
enum { LONGEST_PLAIN_PATH = 247, MESSAGE_SIZE = 512 };
enum { NANOSECONDS_PER_TICK = 100, TICKS_PER_SECOND = 10000000 };

static const int64_t TICKS_BEFORE_1970 = 116444736000000000;

static const struct {
    DWORD code;
    int number;
} ERRORS[] = {
    {ERROR_FILE_NOT_FOUND, ENOENT},
    {ERROR_PATH_NOT_FOUND, ENOENT},
    {ERROR_INVALID_NAME, ENOENT},
    {ERROR_INVALID_DRIVE, ENOENT},
    {ERROR_BAD_PATHNAME, ENOENT},
    {ERROR_BAD_NETPATH, ENOENT},
    {ERROR_BAD_NET_NAME, ENOENT},
    {ERROR_DIRECTORY, ENOTDIR},
    {ERROR_INVALID_FUNCTION, EISDIR},
    {ERROR_FILE_EXISTS, EEXIST},
    {ERROR_ALREADY_EXISTS, EEXIST},
    {ERROR_ACCESS_DENIED, EACCES},
    {ERROR_SHARING_VIOLATION, EACCES},
    {ERROR_LOCK_VIOLATION, EACCES},
    {ERROR_PRIVILEGE_NOT_HELD, EPERM},
    {ERROR_WRITE_PROTECT, EROFS},
    {ERROR_DISK_FULL, ENOSPC},
    {ERROR_HANDLE_DISK_FULL, ENOSPC},
    {ERROR_FILE_TOO_LARGE, EFBIG},
    {ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG},
    {ERROR_DIR_NOT_EMPTY, ENOTEMPTY},
    {ERROR_BROKEN_PIPE, EPIPE},
    {ERROR_NO_DATA, EPIPE},
    {ERROR_BAD_EXE_FORMAT, ENOEXEC},
    {ERROR_EXE_MACHINE_TYPE_MISMATCH, ENOEXEC},
    {ERROR_INVALID_HANDLE, EBADF},
    {ERROR_INVALID_PARAMETER, EINVAL},
    {ERROR_NOT_ENOUGH_MEMORY, ENOMEM},
};

wchar_t *wide_text(const char *text) {
    int count = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = arena_array((size_t)count + 1, sizeof *wide);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count);
    return wide;
}

char *narrow_text(const wchar_t *text) {
    int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *narrow = arena_alloc((size_t)size + 1);
    WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, size, NULL, NULL);
    return narrow;
}

char *with_backslashes(const char *path) {
    char *copy = text_copy(path);
    for (char *c = copy; *c; c++)
        if (*c == '/')
            *c = '\\';
    return copy;
}

wchar_t *wide_path(const char *path) {
    const char *full = with_backslashes(path_absolute(path));
    if (strlen(full) <= LONGEST_PLAIN_PATH || text_starts(full, DEVICE_PREFIX))
        return wide_text(full);
    const char *on_network = text_after(full, NETWORK_PREFIX);
    if (on_network)
        return wide_text(text_format(LONG_NETWORK_PREFIX "%s", on_network));
    return wide_text(text_format(LONG_PREFIX "%s", full));
}

const char *narrow_path(const wchar_t *path) {
    const char *text = narrow_text(path);
    const char *on_network = text_after(text, LONG_NETWORK_PREFIX);
    if (on_network)
        text = text_format(NETWORK_PREFIX "%s", on_network);
    return path_with_slashes(text_or(text_after(text, LONG_PREFIX), text));
}

bool fail_with_last_error(void) {
    DWORD code = GetLastError();
    errno = EIO;
    for (size_t i = 0; i < COUNT_OF(ERRORS); i++)
        if (ERRORS[i].code == code)
            errno = ERRORS[i].number;
    return false;
}

const char *last_error_text(void) {
    DWORD code = GetLastError();
    wchar_t message[MESSAGE_SIZE] = L"";
    DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS;
    FormatMessageW(flags, NULL, code, 0, message, MESSAGE_SIZE, NULL);
    return text_format("error %lu: %s", code, text_until(narrow_text(message), ".\r\n"));
}

// Symbolic links and junctions stand for another name. Other reparse points, such as the files
// of a cloud folder, are ordinary entries.
PathKind kind_from_attributes(DWORD attributes, DWORD tag) {
    if ((attributes & FILE_ATTRIBUTE_REPARSE_POINT) && IsReparseTagNameSurrogate(tag))
        return PATH_LINK;
    return attributes & FILE_ATTRIBUTE_DIRECTORY ? PATH_FOLDER : PATH_FILE;
}

// The product is unsigned so that a date centuries away wraps round and does not overflow.
int64_t nanoseconds_from_ticks(int64_t ticks) {
    return (int64_t)((uint64_t)(ticks - TICKS_BEFORE_1970) * NANOSECONDS_PER_TICK);
}

int64_t ticks_from_seconds(int64_t seconds) {
    return seconds * TICKS_PER_SECOND + TICKS_BEFORE_1970;
}
