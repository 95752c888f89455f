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

typedef struct WaitingFolder {
    struct WaitingFolder *next;
    char path[];
} WaitingFolder;

typedef struct {
    Members members;
    WaitingFolder *first_waiting; // the folders that are still to be listed
    WaitingFolder *last_waiting;
    Arena *listing_arena;
    const char *listed; // the folder that `entries` are from
    FolderEntries entries;
    size_t next_entry;
} FolderMembers;

static void add_waiting(FolderMembers *folder, const char *path) {
    size_t path_size = strlen(path) + 1;
    WaitingFolder *waiting = heap_resize(NULL, sizeof *waiting + path_size);
    waiting->next = NULL;
    memcpy(waiting->path, path, path_size);
    if (folder->first_waiting)
        folder->last_waiting->next = waiting;
    else
        folder->first_waiting = waiting;
    folder->last_waiting = waiting;
}

static void drop_waiting(FolderMembers *folder) {
    WaitingFolder *first = folder->first_waiting;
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

static void folder_close(Members *members) {
    FolderMembers *folder = (FolderMembers *)members;
    release_listing(folder);
    while (folder->first_waiting)
        drop_waiting(folder);
}

Members *members_of_folder(const char *path) {
    static const MemberFormat format = {.next = folder_next, .close = folder_close};
    FolderMembers *folder = (FolderMembers *)members_create(&format, sizeof *folder);
    add_waiting(folder, path);
    return &folder->members;
}
