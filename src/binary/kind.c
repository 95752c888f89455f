#include "binary/kind.h"

#include "binary/reading.h"

static bool starts_with(const unsigned char *start, size_t size, const char *magic) {
    return size >= strlen(magic) && memcmp(start, magic, strlen(magic)) == 0;
}

BinaryKind binary_kind(const unsigned char *start, size_t size, const char *name) {
    if (starts_with(start, size, ELF_MAGIC))
        return BINARY_ELF;
    if (starts_with(start, size, FATBIN_MAGIC) || text_ends(name, ".fatbin"))
        return BINARY_FATBIN;
    if (text_ends(name, ".cubin"))
        return BINARY_ELF;
    if (text_ends(name, ".ptx"))
        return BINARY_PTX;
    return BINARY_NONE;
}
