#include "read/binary/kind.h"

#include "read/binary/fatbin/container.h"
#include "read/binary/host/elf_file.h"
#include "read/binary/host/pe_file.h"

#define LTO_IR_MAGIC "\xed\x43\x4e\x7f"

static bool starts_with(const unsigned char *start, size_t size, const char *magic) {
    return size >= strlen(magic) && memcmp(start, magic, strlen(magic)) == 0;
}

static bool is_coff(const unsigned char *start, size_t size, const char *name) {
    if (coff_start_is_big_object(start, size))
        return true;
    if (!coff_start_is_plausible(start, size))
        return false;
    return !*name || text_ends_nocase(name, ".obj") || text_ends(name, ".o");
}

BinaryKind binary_kind(const unsigned char *start, size_t size, const char *name) {
    if (starts_with(start, size, ELF_MAGIC))
        return elf_start_is_cubin(start, size) ? BINARY_CUBIN : BINARY_ELF;
    if (starts_with(start, size, CONTAINER_MAGIC))
        return BINARY_FATBIN;
    if (starts_with(start, size, LTO_IR_MAGIC) && text_ends(name, ".fatbin"))
        return BINARY_LTO_IR;
    if (text_ends(name, ".ptx"))
        return BINARY_PTX;
    if (starts_with(start, size, PE_MAGIC))
        return BINARY_PE;
    if (is_coff(start, size, name))
        return BINARY_COFF;
    return BINARY_NONE;
}

bool binary_is_signed(Blob file, BinaryKind kind) {
    if (kind != BINARY_PE)
        return false;
    PeFile pe;
    Damage damage;
    pe_open_image(&pe, file, &damage);
    bool is_signed = pe.directories[DIRECTORY_SIGNATURE].size > 0;
    pe_close(&pe);
    return is_signed;
}
