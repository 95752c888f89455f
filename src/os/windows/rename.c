#include "os/windows/rename.h"

#include "os/windows/win32.h"

enum { MOST_RENAME_TRIES = 20, RENAME_PAUSE_MS = 25 };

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
