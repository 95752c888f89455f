// What one file turned out to hold. An archive's finding holds those of its members, so nothing
// is reported until it is known which layers make up an image, and what they leave of each other.
#pragma once

#include "read/archive/members.h"
#include "read/binary/code_file.h"
#include "read/binary/host/linkage.h"

typedef struct Finding Finding;

typedef struct ExaminedMember {
    struct ExaminedMember *next;
    const char *name;
    MemberKind kind;
    const char *target; // of a link
    Finding *finding;   // NULL when it holds nothing of interest
} ExaminedMember;

struct Finding {
    uint64_t size;
    const Fault *fault;      // NULL when it was read whole
    CodeFile code;           // its path is not set
    const Linkage *linkage;  // of a program or a shared library
    const char *text;        // all of a record, a manifest or a setting of the loader
    const char *compat_note; // of a forward-compatibility driver

    // A tar archive that may be a layer lists every member. Any other lists those of interest.
    ExaminedMember *first_entry;
    bool is_tar;
    bool is_untold_zip; // its name does not say so, as with a part of a download
    const char *digest; // of a tar archive that may be a layer; NULL where SHA-256 is missing

    // Links give one file several names. It is reported under the first.
    const char *shown_path;
    bool was_noticed;   // it gave a result or a diagnostic
    size_t found_index; // with GPU code, its place among the scan's files
};
