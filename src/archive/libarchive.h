// libarchive, which is loaded when it is first needed, reading from contents.
#pragma once

#include "archive/contents.h"
#include "archive/libarchive_abi.h"
#include "os/library.h"

typedef struct {
    LIBARCHIVE_FUNCTIONS(LIBRARY_FIELD)
} Libarchive;

// Its functions may be called once a reader has been created.
extern Libarchive libarchive;

enum { READER_BLOCK_SIZE = 128 << 10 };

typedef struct {
    struct archive *archive;
    Contents *source;
    bool source_ended;
    unsigned char block[READER_BLOCK_SIZE];
} ArchiveReader;

// NULL when the library is missing. Enable the formats and the codecs, then open it.
ArchiveReader *reader_create(Contents *source, Fault *fault);
// Enables gzip, zstd, xz, lzma, bzip2 and the header of an RPM package, where they are built in.
void reader_enable_codecs(ArchiveReader *reader);
bool reader_open(ArchiveReader *reader, Fault *fault);
void reader_free(ArchiveReader *reader);
// Reads on in the current entry. Fewer bytes than `capacity` mean its end, or a fault.
size_t reader_read(ArchiveReader *reader, unsigned char *out, size_t capacity, Fault *fault);
// Records why the last call of the library failed, and returns false.
bool reader_failed(const ArchiveReader *reader, Fault *fault);
