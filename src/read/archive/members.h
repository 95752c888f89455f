// One way to go through the members of a folder or of an archive:
//
//     Members *members = members_of_zip(blob);
//     Member member;
//     while (members_next(members, &member)) {
//         Contents contents;
//         if (members_open(members, &contents))
//             use(&member, &contents);
//         contents_close(&contents);
//     }
//     Fault fault = members_close(members);
//
// Going from one member to the next takes nothing from the arena, unless it meets a fault. So a
// caller that releases the arena after each member can go through any number of them.
#pragma once

#include "read/archive/contents.h"

typedef enum {
    MEMBER_FILE,
    MEMBER_FOLDER,
    MEMBER_LINK,
    MEMBER_HARD_LINK, // in tar: another name for an earlier member
    MEMBER_SPECIAL,   // a device, a pipe or a socket
} MemberKind;

// Its strings last until the next member.
typedef struct {
    const char *name; // in a folder, the path that opens it
    MemberKind kind;
    const char *target; // in tar: what a link leads to
    Blob stored;        // in ar: its bytes as they lie in the archive, at `stored.start`
    Fault fault;        // in a folder: why this folder could not be listed
} Member;

typedef struct Members Members;

// A folder and everything below it, the shallowest first and in the order of names. Each folder
// comes just before its files. Links are not followed.
Members *members_of_folder(const char *path);
// The objects of a static archive, and its tables.
Members *members_of_ar(Blob archive);
// archive/zip.h tells more about each member.
Members *members_of_zip(Blob archive);
// These read the archive once, from first to last, and need libarchive. It must not be compressed.
Members *members_of_tar(Contents *archive);
Members *members_of_cpio(Contents *archive);

// False at the end, and after a fault.
bool members_next(Members *members, Member *member);
// Opens the member of an archive that was given last. Close the contents even after a failure.
bool members_open(Members *members, Contents *contents);
// These two are for a member that is a folder, and was given last. The first tells whether it has
// an entry with one of these names, which stand between spaces. The second leaves out all below it.
bool members_folder_holds(const Members *members, const char *names);
void members_skip_folder(Members *members);
// Returns the fault that ended the list early, if one did.
Fault members_close(Members *members);

// What each format provides. Its own state is a struct on the heap that starts with `Members`.
typedef struct {
    bool (*next)(Members *members, Member *member);
    bool (*open)(Members *members, Contents *contents); // a folder has none
    void (*close)(Members *members);                    // optional
} MemberFormat;

struct Members {
    const MemberFormat *format;
    Fault fault;
};

// Zeroed state of this size.
Members *members_create(const MemberFormat *format, size_t size);

// Contents that libarchive unpacks from other contents. Each is false after a fault, and the
// unpacked contents must be closed either way.

// Takes off zstd, xz or bzip2, and the header of an RPM package. `packed` must stay open.
bool decompress(Contents *packed, Contents *unpacked);
// For a ZIP member of another method than deflate, given as its whole record.
bool decompress_zip_record(Blob record, uint64_t size, Contents *unpacked);
