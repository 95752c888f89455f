#include "archive/zip.h"

#include "base/arena.h"

enum {
    END_SIZE = 22,
    LONGEST_COMMENT = 65535,
    LOCATOR_SIZE = 20,
    END64_SIZE = 56,
    ENTRY_SIZE = 46,
    LOCAL_SIZE = 30,
    ZIP64_FIELD = 1
};

static bool find_end(Blob file, uint64_t *at) {
    Blob tail = file;
    uint64_t size = file.size < END_SIZE + LONGEST_COMMENT ? file.size : END_SIZE + LONGEST_COMMENT;
    blob_slice(file, file.size - size, size, &tail);
    unsigned char *bytes = blob_load(tail);
    bool found = false;
    for (uint64_t end = size; bytes && !found && end >= END_SIZE; end--) {
        found = memcmp(bytes + end - END_SIZE, "PK\5\6", 4) == 0;
        *at = file.size - size + end - END_SIZE;
    }
    free(bytes);
    return found;
}

bool zip_open(Zip *zip, Blob file, Reading *reading) {
    unsigned char end[END64_SIZE], locator[LOCATOR_SIZE];
    uint64_t at = 0;
    if (!find_end(file, &at) || !blob_read(file, at, end, END_SIZE))
        return reading_damaged(reading, file, file.size,
                               "the ZIP directory is missing; the file may be cut short");
    *zip = (Zip){file, read_u32(end + 16), read_u16(end + 10), 0};
    if (at < LOCATOR_SIZE || !blob_read(file, at - LOCATOR_SIZE, locator, sizeof locator) ||
        memcmp(locator, "PK\6\7", 4) != 0)
        return true;
    if (!blob_read(file, read_u64(locator + 8), end, sizeof end) || memcmp(end, "PK\6\6", 4) != 0)
        return reading_damaged(reading, file, at - LOCATOR_SIZE,
                               "the ZIP64 directory is not where the file says");
    *zip = (Zip){file, read_u64(end + 48), read_u64(end + 32), 0};
    return true;
}

// The ZIP64 field holds, in this order, those of the three numbers that overflowed.
static void widen(Blob extra, uint64_t *numbers[3]) {
    unsigned char bytes[8];
    for (uint64_t at = 0; blob_read(extra, at, bytes, 4); at += 4U + read_u16(bytes + 2)) {
        if (read_u16(bytes) != ZIP64_FIELD)
            continue;
        at += 4;
        for (size_t i = 0; i < 3; i++) {
            if (*numbers[i] == UINT32_MAX && blob_read(extra, at, bytes, sizeof bytes)) {
                *numbers[i] = read_u64(bytes);
                at += sizeof bytes;
            }
        }
        return;
    }
}

bool zip_next(Zip *zip, ZipMember *member, Reading *reading) {
    unsigned char entry[ENTRY_SIZE], local[LOCAL_SIZE];
    uint64_t at = zip->next;
    Blob name, extra;
    if (!zip->remaining)
        return false;
    if (!blob_read(zip->file, at, entry, sizeof entry) || memcmp(entry, "PK\1\2", 4) != 0 ||
        !blob_slice(zip->file, at + ENTRY_SIZE, read_u16(entry + 28), &name) ||
        !blob_slice(zip->file, at + ENTRY_SIZE + name.size, read_u16(entry + 30), &extra))
        return reading_damaged(reading, zip->file, at, "expected an entry of the ZIP directory");
    zip->next += ENTRY_SIZE + name.size + extra.size + read_u16(entry + 32);
    zip->remaining--;

    char *text = arena_alloc(name.size + 1);
    blob_read(name, 0, text, name.size);
    *member = (ZipMember){text, read_u16(entry + 10), read_u16(entry + 8), read_u32(entry + 16),
                          .size = read_u32(entry + 24)};
    uint64_t packed_size = read_u32(entry + 20), offset = read_u32(entry + 42);
    widen(extra, (uint64_t *[]){&member->size, &packed_size, &offset});
    // Members that share their bytes are how a small file is made to unpack without end.
    if (!blob_read(zip->file, offset, local, sizeof local) || memcmp(local, "PK\3\4", 4) != 0 ||
        !blob_slice(zip->file, offset + LOCAL_SIZE + read_u16(local + 26) + read_u16(local + 28),
                    packed_size, &member->packed) ||
        (zip->packed_total += packed_size) > zip->file.size)
        return reading_damaged(
            reading, zip->file, at,
            text_format("the ZIP member %s is not where the directory says", text_excerpt(text)));
    return true;
}
