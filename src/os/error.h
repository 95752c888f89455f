// Why the last function of src/os failed. Ask straight after the failure.
#pragma once

typedef enum {
    OS_ERROR_OTHER,
    OS_ERROR_NOT_FOUND,
    OS_ERROR_NOT_A_FOLDER,
    OS_ERROR_IS_A_FOLDER,
    OS_ERROR_EXISTS,
    OS_ERROR_DENIED,
    OS_ERROR_TOO_LARGE,
} OsErrorKind;

typedef struct {
    OsErrorKind kind;
    const char *text; // such as "No such file or directory"
} OsError;

OsError os_error(void);
const char *os_error_text(void);
