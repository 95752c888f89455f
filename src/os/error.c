// Every system leaves its last error in errno, so messages read the same everywhere.
#include "os/error.h"

#include "base/text.h"

#include <errno.h>

static OsErrorKind kind_of_error(int number) {
    switch (number) {
    case ENOENT:
        return OS_ERROR_NOT_FOUND;
    case ENOTDIR:
        return OS_ERROR_NOT_A_FOLDER;
    case EISDIR:
        return OS_ERROR_IS_A_FOLDER;
    case EEXIST:
        return OS_ERROR_EXISTS;
    case EACCES:
    case EPERM:
        return OS_ERROR_DENIED;
    case EFBIG:
        return OS_ERROR_TOO_LARGE;
    default:
        return OS_ERROR_OTHER;
    }
}

OsError os_error(void) {
    int number = errno;
    OsError error = {kind_of_error(number), text_copy(strerror(number))};
    errno = number;
    return error;
}

const char *os_error_text(void) {
    return os_error().text;
}
