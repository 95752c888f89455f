#include "harness_import.h"

#include "commands/import/readers.h"

void fuzz_one(const uint8_t *bytes, size_t size) {
    if (kubernetes_document_starts(text_slice((const char *)bytes, size)))
        fuzz_import(bytes, size);
    else
        fuzz_block_reader(bytes, size, kubernetes_description_read);
}
