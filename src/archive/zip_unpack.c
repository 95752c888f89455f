#include "archive/zip.h"
#include "base/arena.h"
#include "binary/compression_abi.h"
#include "os/file.h"
#include "os/library.h"

#include <errno.h>
#include <unistd.h>

enum {
    STORED = 0,
    DEFLATED = 8,
    ENCRYPTED = 1,
    BLOCK_SIZE = 128 << 10,
    PEEK_BLOCK_SIZE = 1 << 10,
    LARGEST_IN_MEMORY = 16 << 20
};
static const uint64_t LARGEST_MEMBER = (uint64_t)16 << 30;

static struct {
    ZLIB_FUNCTIONS(LIBRARY_FIELD)
    const char *error;
    bool tried;
} zlib;

const char *zip_zlib_error(void) {
    __typeof__(zlib) *api = &zlib;
    const LibrarySymbol symbols[] = {ZLIB_FUNCTIONS(LIBRARY_SYMBOL)};
    if (!zlib.tried) {
        void *library = library_open("libz.so.1", &zlib.error);
        if (library && library_bind(library, symbols, COUNT_OF(symbols)))
            zlib.error = "libz.so.1 lacks a symbol";
        zlib.tried = true;
    }
    return zlib.error;
}

// Reads a member from its start, whether it is stored or deflated.
typedef struct {
    const ZipMember *member;
    ZlibStream stream;
    uint64_t consumed;
    unsigned char input[BLOCK_SIZE];
} Unpacker;

static bool unpacker_open(Unpacker *unpacker, const ZipMember *member, Reading *reading) {
    unpacker->member = member;
    unpacker->stream = (ZlibStream){0};
    unpacker->consumed = 0;
    if (member->flags & ENCRYPTED || (member->method != STORED && member->method != DEFLATED))
        return reading_damaged(reading, member->packed, 0,
                               "the member is encrypted, or packed by a method other than deflate");
    return (!zip_zlib_error() && zlib.inflateInit2_(&unpacker->stream, ABI_ZLIB_RAW_WINDOW, "1",
                                                    sizeof(ZlibStream)) == ABI_ZLIB_OK) ||
           reading_damaged(reading, member->packed, 0, "zlib would not start");
}

static bool unpacker_read(Unpacker *unpacker, unsigned char *out, size_t size) {
    Blob packed = unpacker->member->packed;
    ZlibStream *stream = &unpacker->stream;
    if (unpacker->member->method == STORED) {
        unpacker->consumed += size;
        return blob_read(packed, unpacker->consumed - size, out, size);
    }
    stream->next_out = out;
    stream->avail_out = (unsigned)size;
    for (int code = ABI_ZLIB_OK; stream->avail_out && code == ABI_ZLIB_OK;) {
        if (!stream->avail_in) {
            uint64_t wanted = size < PEEK_BLOCK_SIZE ? PEEK_BLOCK_SIZE : BLOCK_SIZE,
                     left = packed.size - unpacker->consumed;
            stream->avail_in = (unsigned)(left < wanted ? left : wanted);
            stream->next_in = unpacker->input;
            if (!blob_read(packed, unpacker->consumed, unpacker->input, stream->avail_in))
                return false;
            unpacker->consumed += stream->avail_in;
        }
        code = zlib.inflate(stream, 0);
    }
    return stream->avail_out == 0;
}

static bool report_bad_data(const Unpacker *unpacker, Reading *reading) {
    return reading_damaged(reading, unpacker->member->packed, unpacker->stream.total_in,
                           "the member's packed data is wrong");
}

bool zip_peek(const ZipMember *member, unsigned char *start, size_t size, Reading *reading) {
    Unpacker unpacker;
    memset(start, 0, size);
    if (!unpacker_open(&unpacker, member, reading))
        return false;
    bool ok = unpacker_read(&unpacker, start, member->size < size ? member->size : size) ||
              report_bad_data(&unpacker, reading);
    zlib.inflateEnd(&unpacker.stream);
    return ok;
}

static int open_temporary(void) {
    char *path = text_format("%s/gpuarch-XXXXXX", env_get("TMPDIR") ? env_get("TMPDIR") : "/tmp");
    int fd = mkstemp(path);
    if (fd >= 0)
        unlink(path);
    return fd;
}

static bool report_no_room(Reading *reading) {
    reading->damage =
        text_format("cannot unpack it into a temporary file: %s; set TMPDIR to a folder with room",
                    strerror(errno));
    reading->machine_at_fault = true;
    return false;
}

static bool unpack_into(Unpacker *unpacker, int fd, unsigned char *memory, Reading *reading) {
    const ZipMember *member = unpacker->member;
    unsigned char block[BLOCK_SIZE];
    unsigned long crc = 0;
    for (uint64_t done = 0; done < member->size; done += BLOCK_SIZE) {
        size_t size = member->size - done < BLOCK_SIZE ? member->size - done : BLOCK_SIZE;
        unsigned char *out = memory ? memory + done : block;
        if (!unpacker_read(unpacker, out, size))
            return report_bad_data(unpacker, reading);
        crc = zlib.crc32(crc, out, (unsigned)size);
        if (!memory && !fd_write_all(fd, out, size))
            return report_no_room(reading);
    }
    return crc == member->crc ||
           reading_damaged(reading, member->packed, 0, "the member does not match its checksum");
}

bool zip_unpack(const ZipMember *member, Blob *contents, Reading *reading) {
    Unpacker unpacker;
    unsigned char *memory =
        member->size <= LARGEST_IN_MEMORY ? heap_resize(NULL, member->size) : NULL;
    *contents = (Blob){-1, memory, 0, member->size};
    if (member->size > LARGEST_MEMBER)
        return reading_damaged(reading, member->packed, 0,
                               "the member is larger than 16 GiB, which is the limit");
    if (!memory && (contents->fd = open_temporary()) < 0)
        return report_no_room(reading);
    if (!unpacker_open(&unpacker, member, reading))
        return false;
    bool ok = unpack_into(&unpacker, contents->fd, memory, reading);
    zlib.inflateEnd(&unpacker.stream);
    return ok;
}

void zip_release(Blob contents) {
    free((void *)contents.memory);
    if (contents.fd >= 0)
        close(contents.fd);
}
