// A mark is a line of text for each record, as in "sm_90 compute_120 | sm_80 sm_100", then zeros up
// to a multiple of eight bytes, then the 64-bit size of all that, and then the signature.
#include "read/binary/fatbin/slim_mark.h"

#include "read/binary/fatbin/container.h"

#define SLIM_MARK_SIGNATURE "GPUSLIM1"

enum {
    SLIM_MARK_ALIGNMENT = 8,
    SLIM_MARK_SIGNATURE_SIZE = 8,
    SLIM_MARK_TRAILER_SIZE = 16,
    LARGEST_SLIM_MARK = 16 << 10
};
// Far more than any real file has. The limit is there since records are compared with one another.
enum { MOST_SLIM_RECORDS = 1024 };

Buffer slim_mark_of(SlimRecords records) {
    Buffer mark = {0};
    FOR_EACH (record, records)
        buffer_printf(&mark, "%s | %s\n", targets_text(record->kept),
                      targets_text(record->dropped));
    while (mark.size % SLIM_MARK_ALIGNMENT != 0)
        buffer_add_char(&mark, '\0');
    if (mark.size > LARGEST_SLIM_MARK)
        return (Buffer){0};
    unsigned char size[sizeof(uint64_t)];
    write_u64(size, mark.size);
    buffer_add_bytes(&mark, size, sizeof size);
    buffer_add(&mark, SLIM_MARK_SIGNATURE);
    return mark;
}

static const FatbinEntry *first_plain_entry(const Container *container) {
    for (size_t i = 0; i < container->entry_count; i++)
        if (container->entries[i].kind == ENTRY_CUBIN || container->entries[i].kind == ENTRY_PTX)
            return &container->entries[i];
    return NULL;
}

static void read_records(const char *text, SlimRecords *records) {
    Strings lines = text_words(text, "\n");
    FOR_EACH (line, lines) {
        Strings halves = text_fields(*line, '|');
        if (halves.count != 2 || records->count == MOST_SLIM_RECORDS)
            continue;
        SlimRecord record = {targets_from_text(halves.items[0]),
                             targets_from_text(halves.items[1])};
        slimmed_add(records, record);
    }
}

bool slim_mark_read(const Container *container, SlimRecords *records) {
    const FatbinEntry *entry = first_plain_entry(container);
    if (!entry || entry->header_size <= SHORTEST_HEADER + SLIM_MARK_TRAILER_SIZE)
        return false;
    uint64_t header_start = entry->offset - container->bytes.start;
    uint64_t trailer_start = header_start + entry->header_size - SLIM_MARK_TRAILER_SIZE;
    unsigned char trailer[SLIM_MARK_TRAILER_SIZE];
    if (!blob_read(container->bytes, trailer_start, trailer, sizeof trailer) ||
        memcmp(trailer + sizeof(uint64_t), SLIM_MARK_SIGNATURE, SLIM_MARK_SIGNATURE_SIZE) != 0)
        return false;

    uint64_t text_size = read_u64(trailer);
    if (text_size > LARGEST_SLIM_MARK || text_size > trailer_start - header_start)
        return false;
    char *text = (char *)blob_load_part(container->bytes, trailer_start - text_size, text_size);
    if (!text)
        return false;
    read_records(text, records);
    free(text);
    return true;
}
