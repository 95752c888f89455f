// What one file turned out to hold. That of an archive has its members, so nothing becomes a
// result until it is known which layers make up an image, and what they leave of each other.
#pragma once

#include "base/location.h"
#include "read/archive/members.h"
#include "read/binary/code_file.h"
#include "read/binary/host/linkage.h"
#include "read/packages/compilers.h"

typedef struct ExaminedFile ExaminedFile;

typedef struct ExaminedMember {
    struct ExaminedMember *next;
    const char *name;
    MemberKind kind;
    const char *target;     // of a link
    ExaminedFile *examined; // NULL when it holds nothing of interest
} ExaminedMember;

struct ExaminedFile {
    uint64_t size;
    const Fault *fault;       // NULL when it was read whole
    CodeFile code;            // its path is not set
    const CodeFile *own_code; // in an archive: the deeper reading, for the case that it is own code
    const Linkage *linkage;   // of a program or a shared library
    const CudaTies *ties;     // of the same; optional
    const char *text;         // all of a record, a manifest or a setting of the loader
    const char *compat_note;  // of a forward-compatibility driver

    // A tar archive that may be a layer lists every member. Any other lists those of interest.
    ExaminedMember *first_entry;
    bool is_tar;
    bool is_untold_zip; // its name does not say so, as with a part of a download
    const char *digest; // of a tar archive that may be a layer; NULL where SHA-256 is missing

    // Links give one file several names. It is reported under the first.
    Location shown_at;  // zeroed until then
    bool was_noticed;   // it gave a result or a diagnostic
    size_t found_index; // with GPU code, its place among the scan's files
};
