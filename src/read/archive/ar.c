// The ar format: static archives, Windows .lib files and Debian packages.
#include "base/text.h"
#include "read/archive/members.h"

enum { AR_MAGIC_SIZE = 8, AR_NAME_SIZE = 16, LONGEST_AR_NAME = 255 };

typedef struct {
    char name[AR_NAME_SIZE];
    char date_owner_and_mode[32];
    char size[10];
    char end_mark[2];
} ArHeader;

typedef struct {
    Members members;
    Blob archive;
    uint64_t next_header;
    Blob stored;
    Blob long_names;
    char name[LONGEST_AR_NAME + 1];
} ArMembers;

static uint64_t read_ar_decimal(const char *field, size_t width) {
    uint64_t value = 0;
    for (size_t i = 0; i < width && is_digit(field[i]); i++)
        value = value * 10 + (uint64_t)(field[i] - '0');
    return value;
}

static bool read_ar_header(const ArMembers *ar, ArHeader *header) {
    if (!blob_read(ar->archive, ar->next_header, header, sizeof *header))
        return false;
    return memcmp(header->end_mark, "`\n", sizeof header->end_mark) == 0 &&
           is_digit(header->size[0]);
}

// Names are padded with spaces, and GNU's ar ends them with a slash.
static void copy_ar_name(const ArHeader *header, char *name) {
    size_t size = AR_NAME_SIZE;
    while (size > 0 && header->name[size - 1] == ' ')
        size--;
    if (size > 0 && header->name[size - 1] == '/' && header->name[0] != '/')
        size--;
    memcpy(name, header->name, size);
    name[size] = '\0';
}

// Such a name ends with a slash and a new line, or on Windows with a NUL.
static void copy_long_name(ArMembers *ar, Blob names, uint64_t offset) {
    size_t size = blob_read_some(names, offset, ar->name, LONGEST_AR_NAME);
    ar->name[size] = '\0';
    size = strcspn(ar->name, "\n");
    if (size > 0 && ar->name[size - 1] == '/')
        size--;
    ar->name[size] = '\0';
}

// GNU's and Microsoft's ar keep long names in the member "//", and give an offset in place of each.
// BSD's puts a long name before the contents, and gives its length.
static void resolve_long_name(ArMembers *ar) {
    const char *bsd_length = text_after(ar->name, "#1/");
    if (text_equal(ar->name, "//")) {
        ar->long_names = ar->stored;
    } else if (ar->name[0] == '/' && is_digit(ar->name[1])) {
        copy_long_name(ar, ar->long_names, read_ar_decimal(ar->name + 1, AR_NAME_SIZE));
    } else if (bsd_length) {
        uint64_t size = read_ar_decimal(bsd_length, AR_NAME_SIZE);
        Blob name = ar->stored;
        blob_slice(ar->stored, 0, size, &name);
        copy_long_name(ar, name, 0);
        blob_slice(ar->stored, name.size, ar->stored.size - name.size, &ar->stored);
    }
}

static bool ar_next(Members *members, Member *member) {
    ArMembers *ar = (ArMembers *)members;
    uint64_t at = ar->next_header;
    if (at >= ar->archive.size)
        return false;
    ArHeader header;
    if (!read_ar_header(ar, &header))
        return fault_damaged_at(&members->fault, ar->archive, at,
                                "expected the header of an archive member");
    uint64_t size = read_ar_decimal(header.size, sizeof header.size);
    if (!blob_slice(ar->archive, at + sizeof header, size, &ar->stored))
        return fault_damaged_at(&members->fault, ar->archive, at,
                                "an archive member runs past the end; the file may be cut short");
    uint64_t padding = size % 2;
    ar->next_header = at + sizeof header + size + padding;
    copy_ar_name(&header, ar->name);
    resolve_long_name(ar);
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
    ar->next_header = AR_MAGIC_SIZE;
    return &ar->members;
}
