#include "read/archive/zlib.h"

#include <inttypes.h>

#include "base/arena.h"

enum { GZIP_BLOCK_SIZE = 128 << 10 };

typedef struct {
    Contents *packed;
    ZlibStream stream;
    bool has_ended;
    unsigned char input[GZIP_BLOCK_SIZE];
} GzipReader;

static Zlib loaded_zlib;
static const char *zlib_load_error;

static void load_zlib(void) {
    Zlib *api = &loaded_zlib;
    const LibrarySymbol symbols[] = {ZLIB_FUNCTIONS(LIBRARY_SYMBOL)};
    void *library = library_open("libz.so.1", &zlib_load_error);
    if (library && library_bind(library, symbols, COUNT_OF(symbols)))
        zlib_load_error = "libz.so.1 lacks a symbol";
}

const Zlib *zlib_load(Fault *fault) {
    static bool tried;
    arena_load_once(&tried, load_zlib);
    if (!zlib_load_error)
        return &loaded_zlib;
    fault_set(fault, FAULT_LACKS_LIBRARY,
              text_format("cannot be unpacked without zlib: %s", zlib_load_error),
              "install zlib1g (Debian, Ubuntu) or zlib (RHEL, Fedora, conda)");
    return NULL;
}

// Returns false when the packed bytes are used up.
static bool gzip_has_input(GzipReader *gzip) {
    if (gzip->stream.avail_in == 0) {
        gzip->stream.next_in = gzip->input;
        gzip->stream.avail_in = (unsigned)contents_read(gzip->packed, gzip->input, GZIP_BLOCK_SIZE);
    }
    return gzip->stream.avail_in > 0;
}

// A file may consist of several gzip streams, which count as one.
static void gzip_start_next_stream(GzipReader *gzip, Fault *fault) {
    if (gzip_has_input(gzip) && gzip->stream.next_in[0] == (unsigned char)GZIP_MAGIC[0]) {
        loaded_zlib.inflateReset(&gzip->stream);
        return;
    }
    gzip->has_ended = true;
    contents_expect_end(gzip->packed, gzip->stream.next_in, gzip->stream.avail_in, fault);
}

static void gzip_report_damage(GzipReader *gzip, const char *what, Fault *fault) {
    gzip->has_ended = true;
    uint64_t offset = gzip->packed->position - gzip->stream.avail_in;
    fault_copy(fault, &gzip->packed->fault);
    fault_damaged(fault, text_format("damaged at offset %" PRIu64 ": %s", offset, what));
}

static size_t gzip_read(void *state, unsigned char *out, size_t capacity, Fault *fault) {
    GzipReader *gzip = state;
    gzip->stream.next_out = out;
    gzip->stream.avail_out = (unsigned)capacity;
    while (gzip->stream.avail_out > 0 && !gzip->has_ended) {
        bool has_input = gzip_has_input(gzip);
        int code = loaded_zlib.inflate(&gzip->stream, 0);
        if (code == ABI_ZLIB_STREAM_END)
            gzip_start_next_stream(gzip, fault);
        else if (code != ABI_ZLIB_OK && has_input)
            gzip_report_damage(gzip, "its packed data or its checksum is wrong", fault);
        else if (code != ABI_ZLIB_OK)
            gzip_report_damage(gzip, "it ends early; the file may be cut short", fault);
    }
    return capacity - gzip->stream.avail_out;
}

static void gzip_close(void *state) {
    GzipReader *gzip = state;
    loaded_zlib.inflateEnd(&gzip->stream);
    free(gzip);
}

bool gzip_unpack(Contents *packed, Contents *unpacked) {
    *unpacked = (Contents){0};
    if (!zlib_load(&unpacked->fault))
        return false;
    GzipReader *gzip = heap_resize(NULL, sizeof *gzip);
    gzip->packed = packed;
    gzip->stream = (ZlibStream){0};
    gzip->has_ended = false;
    if (loaded_zlib.inflateInit2_(&gzip->stream, ABI_ZLIB_GZIP_WINDOW, "1", sizeof(ZlibStream)) !=
        ABI_ZLIB_OK) {
        free(gzip);
        return fault_set(&unpacked->fault, FAULT_MACHINE, "zlib would not start", NULL);
    }
    Stream stream = {.read = gzip_read, .close = gzip_close, .state = gzip};
    return contents_open_stream(unpacked, stream, CONTENTS_SIZE_UNKNOWN);
}
