#include "slim/rewrite.h"

#include "base/arena.h"
#include "binary/entry_fields.h"
#include "os/replacement.h"

enum { BLOCK_SIZE = 256 << 10, PAGE_SIZE = 4 << 10 };

// Edits count their offsets from the start of the file that holds `old`.
typedef struct {
    Blob old;
    File *output;
    uint64_t position;
    unsigned char *block;
} Writer;

static bool put(Writer *writer, const void *bytes, size_t size) {
    uint64_t offset = writer->position - writer->old.start;
    writer->position += size;
    return size == 0 || file_write_at(writer->output, offset, bytes, size);
}

static bool is_page_of_zeros(const unsigned char *bytes, size_t size) {
    static const unsigned char ZEROS[PAGE_SIZE];
    return size >= PAGE_SIZE && memcmp(bytes, ZEROS, PAGE_SIZE) == 0;
}

// This keeps the holes of a file that is slimmed for a second time.
static bool put_all_but_zeros(Writer *writer, const unsigned char *bytes, size_t size) {
    size_t written = 0;
    for (size_t at = 0; at < size; at += PAGE_SIZE) {
        if (!is_page_of_zeros(bytes + at, size - at))
            continue;
        if (!put(writer, bytes + written, at - written))
            return false;
        writer->position += PAGE_SIZE;
        written = at + PAGE_SIZE;
    }
    return put(writer, bytes + written, size - written);
}

static bool copy(Writer *writer, uint64_t from, uint64_t end) {
    while (from < end) {
        size_t size = BLOCK_SIZE;
        if (end - from < size)
            size = (size_t)(end - from);
        if (!blob_read(writer->old, from - writer->old.start, writer->block, size) ||
            !put_all_but_zeros(writer, writer->block, size))
            return false;
        from += size;
    }
    return true;
}

static bool write_entry(Writer *writer, const KeptEntry *entry) {
    unsigned char header[SHORTEST_HEADER];
    if (!blob_read(writer->old, entry->offset - writer->old.start, header, sizeof header))
        return false;
    write_u32(header + FIELD_HEADER_SIZE, (uint32_t)(entry->header_size + entry->mark.size));
    if (entry->loses_its_code) {
        write_u64(header + FIELD_PAYLOAD_SIZE, kept_payload_size(entry));
        write_u32(header + FIELD_PACKED_SIZE, 0);
    }
    uint64_t payload = entry->offset + entry->header_size;
    if (!put(writer, header, sizeof header) ||
        !copy(writer, entry->offset + sizeof header, payload) ||
        !put(writer, entry->mark.data, entry->mark.size))
        return false;
    return entry->loses_its_code || copy(writer, payload, payload + entry->payload_size);
}

static bool write_container(Writer *writer, const Edit *edit) {
    unsigned char length[sizeof(uint64_t)];
    write_u64(length, edit_new_size(edit) - CONTAINER_HEADER_SIZE);
    if (!put(writer, CONTAINER_START, CONTAINER_START_SIZE) || !put(writer, length, sizeof length))
        return false;
    FOR_EACH (entry, edit->kept)
        if (!write_entry(writer, entry))
            return false;
    writer->position = edit->offset + edit->old_size;
    return true;
}

static bool write_all(Writer *writer, Edits edits) {
    FOR_EACH (edit, edits)
        if (!copy(writer, writer->position, edit->offset) || !write_container(writer, edit))
            return false;
    return copy(writer, writer->position, writer->old.start + writer->old.size);
}

bool rewrite_with_edits(Blob old, Edits edits, File *output) {
    Writer writer = {old, output, old.start, heap_resize(NULL, BLOCK_SIZE)};
    bool ok = file_set_size(output, old.size) && write_all(&writer, edits);
    free(writer.block);
    return ok;
}
