#include "read/archive/members.h"

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/text.h"
#include "os/folder.h"

Members *members_create(const MemberFormat *format, size_t size) {
    Members *members = heap_resize(NULL, size);
    memset(members, 0, size);
    members->format = format;
    return members;
}

bool members_next(Members *members, Member *member) {
    *member = (Member){0};
    if (members->fault.kind != FAULT_NONE)
        return false;
    return members->format->next(members, member);
}

bool members_open(Members *members, Contents *contents) {
    *contents = (Contents){0};
    return members->format->open(members, contents);
}

Fault members_close(Members *members) {
    Fault fault = members->fault;
    if (members->format->close)
        members->format->close(members);
    free(members);
    return fault;
}

// The members of a folder and of all folders below it.

typedef struct Waiting {
    struct Waiting *next;
    char path[];
} Waiting;

typedef struct {
    Members members;
    Waiting *first_waiting; // the folders that are still to be listed
    Waiting *last_waiting;
    Arena *listing_arena;
    const char *listed; // the folder that `entries` are from
    FolderEntries entries;
    size_t next_entry;
} FolderMembers;

static void add_waiting(FolderMembers *folder, const char *path) {
    size_t path_size = strlen(path) + 1;
    Waiting *waiting = heap_resize(NULL, sizeof *waiting + path_size);
    waiting->next = NULL;
    memcpy(waiting->path, path, path_size);
    if (folder->first_waiting)
        folder->last_waiting->next = waiting;
    else
        folder->first_waiting = waiting;
    folder->last_waiting = waiting;
}

static void drop_waiting(FolderMembers *folder) {
    Waiting *first = folder->first_waiting;
    folder->first_waiting = first->next;
    free(first);
}

static void release_listing(FolderMembers *folder) {
    Arena *callers = arena_current();
    if (folder->listing_arena)
        arena_release(folder->listing_arena);
    arena_use(callers);
}

static void list_next_folder(FolderMembers *folder, Fault *fault) {
    release_listing(folder);
    Arena *callers = arena_current();
    folder->listing_arena = arena_mark();
    folder->listed = text_copy(folder->first_waiting->path);
    drop_waiting(folder);
    folder->entries = (FolderEntries){0};
    folder->next_entry = 0;
    if (!folder_entries(folder->listed, &folder->entries))
        fault_denied(fault);
    FOR_EACH (entry, folder->entries)
        entry->name = path_join(folder->listed, entry->name);
    arena_use(callers);
}

static MemberKind member_kind(PathKind kind) {
    switch (kind) {
    case PATH_FILE:
        return MEMBER_FILE;
    case PATH_LINK:
        return MEMBER_LINK;
    default:
        return MEMBER_SPECIAL;
    }
}

// A folder is given when it has been listed, so that the caller can go by what it holds.
static bool folder_next(Members *members, Member *member) {
    FolderMembers *folder = (FolderMembers *)members;
    while (folder->next_entry < folder->entries.count) {
        const FolderEntry *entry = &folder->entries.items[folder->next_entry++];
        if (entry->kind != PATH_FOLDER) {
            member->name = entry->name;
            member->kind = member_kind(entry->kind);
            return true;
        }
        add_waiting(folder, entry->name);
    }
    if (!folder->first_waiting)
        return false;
    list_next_folder(folder, &member->fault);
    member->name = folder->listed;
    member->kind = MEMBER_FOLDER;
    return true;
}

bool members_folder_holds(const Members *members, const char *names) {
    const FolderMembers *folder = (const FolderMembers *)members;
    FOR_EACH (entry, folder->entries)
        if (text_is_among(path_name(entry->name), names))
            return true;
    return false;
}

void members_skip_folder(Members *members) {
    FolderMembers *folder = (FolderMembers *)members;
    folder->next_entry = folder->entries.count;
}

static bool folder_open(Members *members, Contents *contents) {
    const FolderMembers *folder = (FolderMembers *)members;
    return contents_open_file(contents, folder->entries.items[folder->next_entry - 1].name);
}

static void folder_close(Members *members) {
    FolderMembers *folder = (FolderMembers *)members;
    release_listing(folder);
    while (folder->first_waiting)
        drop_waiting(folder);
}

Members *members_of_folder(const char *path) {
    static const MemberFormat format = {folder_next, folder_open, folder_close};
    FolderMembers *folder = (FolderMembers *)members_create(&format, sizeof *folder);
    add_waiting(folder, path);
    return &folder->members;
}

// The ar format: static archives, Windows .lib files and Debian packages.

enum { MAGIC_SIZE = 8, NAME_SIZE = 16, LONGEST_NAME = 255 };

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
    Blob long_names;
    char name[LONGEST_NAME + 1];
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

// Such a name ends with a slash and a new line, or on Windows with a NUL.
static void copy_long_name(ArMembers *ar, Blob names, uint64_t offset) {
    size_t size = blob_read_some(names, offset, ar->name, LONGEST_NAME);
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
        copy_long_name(ar, ar->long_names, read_decimal(ar->name + 1, NAME_SIZE));
    } else if (bsd_length) {
        uint64_t size = read_decimal(bsd_length, NAME_SIZE);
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
    ar->next_header = MAGIC_SIZE;
    return &ar->members;
}
