// The ar format: static archives, Windows .lib files and Debian packages.
#include "archive/members.h"
#include "base/text.h"

enum { MAGIC_SIZE = 8, NAME_SIZE = 16 };

typedef struct {
    char name[NAME_SIZE];
    char date_owner_and_mode[32];
    char size[10];
    char end_mark[2];
} ArHeader;

typedef struct {
    Members members;
    Blob archive;
    uint64_t next_header;
    Blob stored;
    char name[NAME_SIZE + 1];
} ArMembers;

static uint64_t read_decimal(const char *field, size_t width) {
    uint64_t value = 0;
    for (size_t i = 0; i < width && is_digit(field[i]); i++)
        value = value * 10 + (uint64_t)(field[i] - '0');
    return value;
}

static bool read_header(const ArMembers *ar, ArHeader *header) {
    if (!blob_read(ar->archive, ar->next_header, header, sizeof *header))
        return false;
    return memcmp(header->end_mark, "`\n", sizeof header->end_mark) == 0 &&
           is_digit(header->size[0]);
}

// Names are padded with spaces, and GNU's ar ends them with a slash.
static void copy_name(const ArHeader *header, char *name) {
    size_t size = NAME_SIZE;
    while (size > 0 && header->name[size - 1] == ' ')
        size--;
    if (size > 0 && header->name[size - 1] == '/' && header->name[0] != '/')
        size--;
    memcpy(name, header->name, size);
    name[size] = '\0';
}

// BSD's ar puts a long name before the contents, and its length in place of the name.
static Blob without_long_name(Blob stored, const char *name) {
    const char *digits = text_after(name, "#1/");
    if (!digits)
        return stored;
    uint64_t name_size = read_decimal(digits, strlen(digits));
    Blob rest = stored;
    if (!blob_slice(stored, name_size, stored.size - name_size, &rest))
        rest.size = 0;
    return rest;
}

static bool ar_next(Members *members, Member *member) {
    ArMembers *ar = (ArMembers *)members;
    uint64_t at = ar->next_header;
    if (at >= ar->archive.size)
        return false;
    ArHeader header;
    if (!read_header(ar, &header))
        return fault_damaged_at(&members->fault, ar->archive, at,
                                "expected the header of an archive member");
    uint64_t size = read_decimal(header.size, sizeof header.size);
    if (!blob_slice(ar->archive, at + sizeof header, size, &ar->stored))
        return fault_damaged_at(&members->fault, ar->archive, at,
                                "an archive member runs past the end; the file may be cut short");
    uint64_t padding = size % 2;
    ar->next_header = at + sizeof header + size + padding;
    copy_name(&header, ar->name);
    ar->stored = without_long_name(ar->stored, ar->name);
    *member = (Member){.name = ar->name, .kind = MEMBER_FILE, .stored = ar->stored};
    return true;
}

static bool ar_open(Members *members, Contents *contents) {
    return contents_open_blob(contents, ((ArMembers *)members)->stored);
}

Members *members_of_ar(Blob archive) {
    static const MemberFormat format = {.next = ar_next, .open = ar_open};
    ArMembers *ar = (ArMembers *)members_create(&format, sizeof *ar);
    ar->archive = archive;
    ar->next_header = MAGIC_SIZE;
    return &ar->members;
}
