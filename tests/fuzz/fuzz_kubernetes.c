#include "harness_import.h"

// Other input would go to another importer, and take this one's time.
void fuzz_one(const uint8_t *bytes, size_t size) {
    const char *start = text_slice((const char *)bytes, size);
    if (text_starts(start, "{") || text_starts(start, "apiVersion:"))
        fuzz_import(bytes, size, NULL);
}
