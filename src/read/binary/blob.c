#include "read/binary/blob.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/text.h"

enum { LARGEST_SMALL_READ = 512, SHORTEST_READ_AHEAD = 2 << 10 };
// Copying this many bytes for nothing costs about as much as one more system call.
enum { WIDEST_GAP = 4 << 10 };

Blob blob_in_memory(const void *bytes, size_t size) {
    return (Blob){.memory = bytes, .size = size};
}

Blob blob_in_file(File *file, uint64_t size) {
    return (Blob){.file = file, .size = size};
}

void blob_start_reading_ahead(Blob *blob, ReadAhead *ahead) {
    ahead->start = 0;
    ahead->size = 0;
    ahead->limit = blob->start + blob->size;
    blob->read_ahead = ahead;
}

bool blob_slice(Blob blob, uint64_t offset, uint64_t size, Blob *slice) {
    if (offset > blob.size || size > blob.size - offset)
        return false;
    *slice = blob;
    slice->start += offset;
    slice->size = size;
    return true;
}

static bool holds(const ReadAhead *ahead, Blob part) {
    return part.start >= ahead->start && part.start + part.size <= ahead->start + ahead->size;
}

// It reads further ahead while the reads follow one another closely, and little after a leap.
static size_t next_size(const ReadAhead *ahead, uint64_t start) {
    if (start < ahead->start || start > ahead->start + ahead->size + WIDEST_GAP)
        return SHORTEST_READ_AHEAD;
    return size_min(size_max(ahead->size * 2, SHORTEST_READ_AHEAD), sizeof ahead->bytes);
}

static bool bring_to_hand(Blob part) {
    ReadAhead *ahead = part.read_ahead;
    if (holds(ahead, part))
        return true;
    ahead->size = size_min(ahead->limit - part.start, next_size(ahead, part.start));
    ahead->start = part.start;
    if (file_read_at(part.file, ahead->start, ahead->bytes, ahead->size))
        return true;
    ahead->size = 0;
    return false;
}

static bool read_from_file(Blob part, void *out) {
    const ReadAhead *ahead = part.read_ahead;
    if (!ahead || (part.size > LARGEST_SMALL_READ && !holds(ahead, part)))
        return file_read_at(part.file, part.start, out, part.size);
    if (!bring_to_hand(part))
        return false;
    memcpy(out, ahead->bytes + (part.start - ahead->start), part.size);
    return true;
}

bool blob_read(Blob blob, uint64_t offset, void *out, size_t size) {
    Blob part;
    if (!blob_slice(blob, offset, size, &part))
        return false;
    if (size == 0)
        return true;
    if (part.file)
        return read_from_file(part, out);
    memcpy(out, part.memory + part.start, size);
    return true;
}

size_t blob_read_some(Blob blob, uint64_t offset, void *out, size_t capacity) {
    if (offset >= blob.size)
        return 0;
    size_t size = capacity;
    if (blob.size - offset < capacity)
        size = (size_t)(blob.size - offset);
    return blob_read(blob, offset, out, size) ? size : 0;
}

uint64_t blob_hole_at(Blob blob, uint64_t offset) {
    if (!blob.file || offset >= blob.size)
        return 0;
    uint64_t size = file_hole_at(blob.file, blob.start + offset);
    return size > blob.size - offset ? blob.size - offset : size;
}

const unsigned char *blob_peek(Blob blob, uint64_t offset, size_t least, size_t *size) {
    Blob part;
    if (!blob_slice(blob, offset, least, &part))
        return NULL;
    *size = (size_t)(blob.size - offset);
    if (!part.file)
        return part.memory + part.start;
    if (!bring_to_hand(part))
        return NULL;
    size_t skipped = (size_t)(part.start - part.read_ahead->start);
    *size = size_min(*size, part.read_ahead->size - skipped);
    return part.read_ahead->bytes + skipped;
}

unsigned char *blob_load(Blob blob) {
    unsigned char *bytes = heap_resize(NULL, blob.size + 1);
    bytes[blob.size] = '\0';
    if (blob_read(blob, 0, bytes, blob.size))
        return bytes;
    free(bytes);
    return NULL;
}

unsigned char *blob_load_part(Blob blob, uint64_t offset, uint64_t size) {
    Blob part;
    return blob_slice(blob, offset, size, &part) ? blob_load(part) : NULL;
}

RowCursor rows_of_table(Blob table, size_t record_size) {
    return (RowCursor){.table = table, .record_size = record_size};
}

const unsigned char *rows_next(RowCursor *records) {
    if (records->used == records->filled) {
        size_t whole_records = sizeof records->block / records->record_size * records->record_size;
        records->filled =
            blob_read_some(records->table, records->next_block, records->block, whole_records);
        records->next_block += records->filled;
        records->used = 0;
    }
    if (records->filled - records->used < records->record_size)
        return NULL;
    const unsigned char *record = records->block + records->used;
    records->used += records->record_size;
    return record;
}

const char *damage_text(Damage damage) {
    return text_format("damaged at offset %" PRIu64 " (0x%" PRIx64 "): %s", damage.offset,
                       damage.offset, damage.what);
}
