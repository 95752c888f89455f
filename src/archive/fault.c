#include "archive/fault.h"

#include "binary/reading.h"
#include "os/error.h"

#include <stdio.h>

bool fault_set(Fault *fault, FaultKind kind, const char *message, const char *fix) {
    if (fault->kind != FAULT_NONE)
        return false;
    fault->kind = kind;
    fault->fix = fix;
    snprintf(fault->message, sizeof fault->message, "%s", message);
    return false;
}

bool fault_copy(Fault *fault, const Fault *cause) {
    return fault_set(fault, cause->kind, cause->message, cause->fix);
}

bool fault_damaged(Fault *fault, const char *message) {
    return fault_set(fault, FAULT_DAMAGED, message, "build or download it again");
}

bool fault_damaged_at(Fault *fault, Blob blob, uint64_t offset, const char *what) {
    Reading reading = {0};
    reading_damaged(&reading, blob, offset, what);
    return fault_damaged(fault, reading.damage);
}

bool fault_past_limit(Fault *fault, const char *what) {
    return fault_set(fault, FAULT_PAST_LIMIT,
                     text_format("not opened: %s, which is the limit", what),
                     "unpack it, and check the parts");
}

bool fault_denied(Fault *fault) {
    const char *message = text_format("cannot read it: %s", os_error_text());
    return fault_set(fault, FAULT_DENIED, message, "check the path and its permissions");
}
