#include "archive/libarchive.h"

#include "base/arena.h"
#include "os/process.h"

#include <inttypes.h>

typedef int EnableCodec(struct archive *archive);

Libarchive libarchive;
static const char *load_error;
static VEC(EnableCodec *) built_in_codecs;

// For a codec that it was built without, libarchive offers to run a program, and says so with a
// warning. By then the codec is enabled, so each is tried on a reader that is thrown away.
static void find_built_in_codecs(void) {
    EnableCodec *codecs[] = {
        libarchive.archive_read_support_filter_gzip,  libarchive.archive_read_support_filter_zstd,
        libarchive.archive_read_support_filter_xz,    libarchive.archive_read_support_filter_lzma,
        libarchive.archive_read_support_filter_bzip2, libarchive.archive_read_support_filter_rpm,
    };
    struct archive *trial = libarchive.archive_read_new();
    for (size_t i = 0; trial && i < COUNT_OF(codecs); i++) {
        if (codecs[i](trial) == ABI_ARCHIVE_OK)
            VEC_PUSH(built_in_codecs, codecs[i]);
    }
    libarchive.archive_read_free(trial);
}

static void load(void) {
    Libarchive *api = &libarchive;
    const LibrarySymbol symbols[] = {LIBARCHIVE_FUNCTIONS(LIBRARY_SYMBOL)};
    const char *name = "libarchive.so.13";
    if (system_kind() == SYSTEM_WINDOWS)
        name = "archive.dll";
    void *library = library_open(name, &load_error);
    if (!library)
        return;
    const char *missing = library_bind(library, symbols, COUNT_OF(symbols));
    if (missing)
        load_error = text_format("%s is too old to have %s", name, missing);
    else
        find_built_in_codecs();
}

static const char *how_to_install(void) {
    if (system_kind() == SYSTEM_WINDOWS)
        return "install libarchive (conda, vcpkg), and put the folder of its archive.dll on PATH";
    return "install libarchive13 (Debian, Ubuntu) or libarchive (RHEL, Fedora, conda)";
}

ArchiveReader *reader_create(Contents *source, Fault *fault) {
    static bool tried;
    arena_load_once(&tried, load);
    if (load_error) {
        fault_set(fault, FAULT_LACKS_LIBRARY,
                  text_format("cannot be unpacked without libarchive: %s", load_error),
                  how_to_install());
        return NULL;
    }
    struct archive *archive = libarchive.archive_read_new();
    if (!archive) {
        fault_set(fault, FAULT_MACHINE, "libarchive would not start", NULL);
        return NULL;
    }
    ArchiveReader *reader = heap_resize(NULL, sizeof *reader);
    reader->archive = archive;
    reader->source = source;
    reader->source_ended = false;
    return reader;
}

void reader_enable_codecs(ArchiveReader *reader) {
    FOR_EACH (enable, built_in_codecs)
        (*enable)(reader->archive);
}

static ptrdiff_t read_block(struct archive *archive, void *state, const void **block) {
    (void)archive;
    ArchiveReader *reader = state;
    size_t size = contents_read(reader->source, reader->block, sizeof reader->block);
    *block = reader->block;
    if (size > 0)
        return (ptrdiff_t)size;
    if (reader->source->fault.kind != FAULT_NONE)
        return -1;
    reader->source_ended = true;
    return 0;
}

static int64_t skip_bytes(struct archive *archive, void *state, int64_t size) {
    (void)archive;
    ArchiveReader *reader = state;
    return (int64_t)contents_skip(reader->source, (uint64_t)size);
}

bool reader_open(ArchiveReader *reader, Fault *fault) {
    libarchive.archive_read_set_callback_data(reader->archive, reader);
    libarchive.archive_read_set_read_callback(reader->archive, read_block);
    libarchive.archive_read_set_skip_callback(reader->archive, skip_bytes);
    if (libarchive.archive_read_open1(reader->archive) != ABI_ARCHIVE_OK)
        return reader_failed(reader, fault);
    return true;
}

void reader_free(ArchiveReader *reader) {
    if (!reader)
        return;
    libarchive.archive_read_free(reader->archive);
    free(reader);
}

size_t reader_read(ArchiveReader *reader, unsigned char *out, size_t capacity, Fault *fault) {
    size_t size = 0;
    while (size < capacity) {
        ptrdiff_t got = libarchive.archive_read_data(reader->archive, out + size, capacity - size);
        if (got < 0)
            reader_failed(reader, fault);
        if (got <= 0)
            break;
        size += (size_t)got;
    }
    return size;
}

bool reader_failed(const ArchiveReader *reader, Fault *fault) {
    if (reader->source->fault.kind != FAULT_NONE)
        return fault_copy(fault, &reader->source->fault);
    if (reader->source_ended) {
        return fault_damaged(fault, text_format("damaged at offset %" PRIu64
                                                ": it ends early; the file may be cut short",
                                                reader->source->position));
    }
    const char *cause = libarchive.archive_error_string(reader->archive);
    // libarchive has no option that would raise zstd's limit.
    if (cause && strstr(cause, "requires too much memory"))
        return fault_past_limit(fault, "it was packed with a zstd window of more than 128 MiB");
    return fault_damaged(fault, text_format("damaged before offset %" PRIu64 ": %s",
                                            reader->source->position,
                                            text_or(cause, "its packed data is wrong")));
}
