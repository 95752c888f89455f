#include "binary/signature.h"

#include "binary/pe_file.h"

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
