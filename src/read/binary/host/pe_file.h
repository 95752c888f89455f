// The headers and the section table of a Windows file: a PE image (.exe, .dll, .pyd) or a COFF
// object.
#pragma once

#include "read/binary/blob.h"

#define PE_MAGIC "MZ"

enum { PE_MACHINE_X86_64 = 0x8664, PE_MACHINE_AARCH64 = 0xaa64 };
enum { PE_NAME_SIZE = 8 };

typedef struct {
    char name[PE_NAME_SIZE + 1]; // cut to the length that an image has room for
    uint32_t address;            // from the image's base
    bool holds_plain_data;
    Blob bytes;
} PeSection;

typedef enum {
    DIRECTORY_IMPORTS = 1,
    DIRECTORY_SIGNATURE = 4,
    DIRECTORY_DELAYED_IMPORTS = 13,
    DIRECTORY_COUNT = 16
} PeDirectoryKind;

typedef struct {
    uint32_t address;
    uint32_t size;
} PeDirectory;

typedef struct {
    unsigned machine; // 0 for a file that only starts like an image, such as a DOS program
    struct {
        PeSection *items;
        size_t count;
    } sections;

    // The rest is an image's alone.
    bool is_64_bit;
    bool is_library;
    uint64_t base;
    uint32_t mapped_size;
    PeDirectory directories[DIRECTORY_COUNT];
} PeFile;

// An ordinary object has no magic number, so its start alone is weak evidence.
bool coff_start_is_plausible(const unsigned char *start, size_t size);
// The form that /bigobj writes.
bool coff_start_is_big_object(const unsigned char *start, size_t size);

// Close the file even after a failure.
bool pe_open_image(PeFile *pe, Blob file, Damage *damage);
bool pe_open_object(PeFile *pe, Blob file, Damage *damage);
void pe_close(PeFile *pe);
// The bytes from an address to the end of its section. False when the file does not hold them.
bool pe_bytes_at(const PeFile *pe, uint64_t address, Blob *bytes);
