// A static archive is judged as one file, since a link may take any of its objects.
#include "binary/reading.h"

enum { MAGIC_SIZE = 8, HEADER_SIZE = 60, SIZE_FIELD = 48, SIZE_DIGITS = 10, END_MARK = 58 };

static uint64_t decimal(const char *field, size_t width) {
    uint64_t value = 0;
    for (size_t i = 0; i < width && is_digit(field[i]); i++)
        value = value * 10 + (uint64_t)(field[i] - '0');
    return value;
}

bool archive_read(Reading *reading, Blob file) {
    Blob member;
    for (uint64_t at = MAGIC_SIZE; at < file.size;
         at += HEADER_SIZE + member.size + member.size % 2) {
        char header[HEADER_SIZE], magic[4];
        if (!blob_read(file, at, header, sizeof header) ||
            memcmp(header + END_MARK, "`\n", 2) != 0 || !is_digit(header[SIZE_FIELD]))
            return reading_damaged(reading, file, at, "expected the header of an archive member");
        if (!blob_slice(file, at + HEADER_SIZE, decimal(header + SIZE_FIELD, SIZE_DIGITS), &member))
            return reading_damaged(
                reading, file, at,
                "an archive member runs past the end; the file may be cut short");
        // BSD's ar puts a long name before the contents.
        uint64_t name_size = memcmp(header, "#1/", 3) == 0 ? decimal(header + 3, SIZE_DIGITS) : 0;
        Blob object;
        if (blob_slice(member, name_size, member.size - name_size, &object) &&
            blob_read(object, 0, magic, sizeof magic) &&
            memcmp(magic, ELF_MAGIC, sizeof magic) == 0 && !elf_read(reading, object))
            return false;
    }
    return true;
}
