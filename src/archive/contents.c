#include "archive/contents.h"

#include "base/arena.h"

enum { BLOCK_SIZE = 128 << 10, LARGEST_IN_MEMORY = 16 << 20 };
static const uint64_t LARGEST_UNPACKED = (uint64_t)16 << 30;

static size_t at_most(uint64_t size, size_t limit) {
    if (size > limit)
        return limit;
    return (size_t)size;
}

static size_t read_source(Contents *contents, uint64_t offset, unsigned char *out, size_t size) {
    if (contents->stream.read)
        return contents->stream.read(contents->stream.state, out, size, &contents->fault);
    size = at_most(contents->size - offset, size);
    if (blob_read(contents->blob, offset, out, size))
        return size;
    fault_damaged_at(&contents->fault, contents->blob, offset, "it cannot be read to its end");
    return 0;
}

static bool read_start(Contents *contents) {
    contents->start_size = read_source(contents, 0, contents->start, sizeof contents->start);
    return contents->fault.kind == FAULT_NONE;
}

bool contents_open_blob(Contents *contents, Blob blob) {
    *contents = (Contents){.size = blob.size, .blob = blob};
    return read_start(contents);
}

bool contents_open_stream(Contents *contents, Stream stream, uint64_t size) {
    *contents = (Contents){.size = size, .stream = stream};
    return read_start(contents);
}

bool contents_open_file(Contents *contents, const char *path) {
    *contents = (Contents){.own_file = file_open(path)};
    FileInfo info;
    if (!contents->own_file || !file_info(contents->own_file, &info))
        return fault_denied(&contents->fault);
    contents->size = info.size;
    contents->blob = blob_in_file(contents->own_file, info.size);
    // The files of /sys and its like are shorter than they claim. They are no fault, and no code.
    size_t start_size = at_most(info.size, sizeof contents->start);
    if (blob_read(contents->blob, 0, contents->start, start_size))
        contents->start_size = start_size;
    return true;
}

static void close_stream(Contents *contents) {
    if (contents->stream.close)
        contents->stream.close(contents->stream.state);
    contents->stream = (Stream){0};
}

void contents_close(Contents *contents) {
    close_stream(contents);
    file_close(contents->own_file);
    free(contents->own_memory);
}

size_t contents_read(Contents *contents, unsigned char *out, size_t capacity) {
    if (contents->fault.kind != FAULT_NONE)
        return 0;
    size_t size = 0;
    if (contents->position < contents->start_size) {
        size = at_most(contents->start_size - contents->position, capacity);
        memcpy(out, contents->start + contents->position, size);
    }
    if (size < capacity)
        size += read_source(contents, contents->position + size, out + size, capacity - size);
    contents->position += size;
    return size;
}

static bool report_no_room(Contents *contents) {
    const char *message =
        text_format("cannot unpack it into a temporary file: %s; set TMPDIR to a folder with room",
                    os_error_text());
    return fault_set(&contents->fault, FAULT_MACHINE, message, NULL);
}

static bool unpack_to_memory(Contents *contents) {
    contents->own_memory = heap_resize(NULL, contents->size);
    size_t size = contents_read(contents, contents->own_memory, contents->size);
    contents->blob = blob_in_memory(contents->own_memory, size);
    return contents->fault.kind == FAULT_NONE;
}

static bool unpack_to_file(Contents *contents) {
    if (contents->size > LARGEST_UNPACKED)
        return fault_damaged(&contents->fault,
                             "the member is larger than 16 GiB, which is the limit");
    contents->own_file = file_open_temporary();
    if (!contents->own_file)
        return report_no_room(contents);
    unsigned char *block = heap_resize(NULL, BLOCK_SIZE);
    size_t size = BLOCK_SIZE;
    while (size == BLOCK_SIZE) {
        size = contents_read(contents, block, BLOCK_SIZE);
        if (!file_write(contents->own_file, block, size))
            report_no_room(contents);
    }
    free(block);
    contents->blob = blob_in_file(contents->own_file, contents->position);
    return contents->fault.kind == FAULT_NONE;
}

static bool unpack(Contents *contents) {
    if (contents->size <= LARGEST_IN_MEMORY)
        return unpack_to_memory(contents);
    return unpack_to_file(contents);
}

bool contents_as_blob(Contents *contents, Blob *blob) {
    if (contents->stream.read) {
        if (!unpack(contents))
            return false;
        close_stream(contents);
        contents->size = contents->blob.size;
        contents->position = 0;
    }
    *blob = contents->blob;
    return true;
}
