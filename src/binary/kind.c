#include "binary/kind.h"

#include "binary/container.h"
#include "binary/elf_file.h"

static bool starts_with(const unsigned char *start, size_t size, const char *magic) {
    return size >= strlen(magic) && memcmp(start, magic, strlen(magic)) == 0;
}

BinaryKind binary_kind(const unsigned char *start, size_t size, const char *name) {
    if (starts_with(start, size, ELF_MAGIC)) {
        if (elf_start_is_cubin(start, size))
            return BINARY_CUBIN;
        return BINARY_ELF;
    }
    if (starts_with(start, size, CONTAINER_MAGIC) || text_ends(name, ".fatbin"))
        return BINARY_FATBIN;
    if (text_ends(name, ".cubin"))
        return BINARY_CUBIN;
    if (text_ends(name, ".ptx"))
        return BINARY_PTX;
    return BINARY_NONE;
}
