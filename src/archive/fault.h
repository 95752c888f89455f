// Why a file, or a member of an archive, could not be read.
#pragma once

#include "binary/blob.h"

typedef enum {
    FAULT_NONE,
    FAULT_DAMAGED,       // its bytes are wrong, or some are missing
    FAULT_DENIED,        // the system would not open it
    FAULT_NOT_OPENED,    // it may be sound, but it is of a kind that is not read
    FAULT_PAST_LIMIT,    // it is too large or too deep
    FAULT_LACKS_LIBRARY, // it could be opened with a library that is not installed
    FAULT_NO_END_MARK, // a tar archive stops after a member: damage, unless it is known to be whole
    FAULT_MACHINE,     // this machine lacks something, such as room for a temporary file
} FaultKind;

enum { FAULT_MESSAGE_SIZE = 400 };

// It holds its own words, since an archive's fault may be met while a member's arena is current.
typedef struct {
    FaultKind kind;
    char message[FAULT_MESSAGE_SIZE];
    const char *fix; // a literal; optional
} Fault;

// Each keeps the first fault that it is given, and returns false for the caller to pass on.
bool fault_set(Fault *fault, FaultKind kind, const char *message, const char *fix);
bool fault_copy(Fault *fault, const Fault *cause);
bool fault_damaged(Fault *fault, const char *message);
bool fault_damaged_at(Fault *fault, Blob blob, uint64_t offset, const char *what);
bool fault_past_limit(Fault *fault, const char *what);
// Takes its words from the system call that failed last.
bool fault_denied(Fault *fault);
