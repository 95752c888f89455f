#include "archive/decompress.h"

#include "archive/libarchive.h"
#include "base/arena.h"

static size_t read_unpacked(void *state, unsigned char *out, size_t capacity, Fault *fault) {
    return reader_read(state, out, capacity, fault);
}

static void close_unpacked(void *state) {
    reader_free(state);
}

static int go_to_first_entry(ArchiveReader *reader) {
    struct archive_entry *entry = NULL;
    return libarchive.archive_read_next_header(reader->archive, &entry);
}

bool decompress(Contents *packed, Contents *unpacked) {
    *unpacked = (Contents){0};
    ArchiveReader *reader = reader_create(packed, &unpacked->fault);
    if (!reader)
        return false;
    Stream stream = {.read = read_unpacked, .close = close_unpacked, .state = reader};
    unpacked->stream = stream;
    reader_enable_codecs(reader);
    libarchive.archive_read_support_format_raw(reader->archive);
    libarchive.archive_read_support_format_empty(reader->archive);
    if (!reader_open(reader, &unpacked->fault))
        return false;
    if (libarchive.archive_filter_code(reader->archive, 0) == ABI_ARCHIVE_FILTER_NONE)
        return fault_set(&unpacked->fault, FAULT_NOT_OPENED,
                         "not opened: libarchive does not know its compression",
                         "if the file is whole, install a libarchive that has that codec");
    int code = go_to_first_entry(reader);
    if (code == ABI_ARCHIVE_EOF) {
        contents_close(unpacked);
        return contents_open_blob(unpacked, blob_in_memory("", 0));
    }
    if (code != ABI_ARCHIVE_OK)
        return reader_failed(reader, &unpacked->fault);
    return contents_open_stream(unpacked, stream, CONTENTS_SIZE_UNKNOWN);
}

static void close_zip_record(void *state) {
    ArchiveReader *reader = state;
    free(reader->source);
    reader_free(reader);
}

bool decompress_zip_record(Blob record, uint64_t size, Contents *unpacked) {
    *unpacked = (Contents){0};
    Contents *packed = heap_resize(NULL, sizeof *packed);
    contents_open_blob(packed, record);
    ArchiveReader *reader = reader_create(packed, &unpacked->fault);
    if (!reader) {
        free(packed);
        return false;
    }
    Stream stream = {.read = read_unpacked, .close = close_zip_record, .state = reader};
    unpacked->stream = stream;
    libarchive.archive_read_support_format_zip_streamable(reader->archive);
    if (!reader_open(reader, &unpacked->fault))
        return false;
    int code = go_to_first_entry(reader);
    if (code != ABI_ARCHIVE_OK && code != ABI_ARCHIVE_WARN)
        return reader_failed(reader, &unpacked->fault);
    return contents_open_stream(unpacked, stream, size);
}
