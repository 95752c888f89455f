// What examine.c, which looks into one file, shares with examine_members.c, which opens archives.
#pragma once

#include "read/archive/file_type.h"
#include "read/scan/scan_state.h"

// One file that is being examined.
typedef struct {
    Scan *scan;
    Contents *contents;
    Location location;
    const ScanOrigin *origin;
    int depth;        // how many archives it lies in
    bool may_be_part; // its name is one that a layer or a manifest may have
    int compressions; // how many have been taken off its contents
    ExaminedFile examined;
    ExaminedMember *last_entry;
    Fault fault;
} Examination;

// NULL when the file holds nothing of interest.
ExaminedFile *run_examination(Examination *exam, FileType type);
// Adds what the examination's present contents hold.
void examine_as(Examination *exam, FileType type);
// The same for a ZIP, tar or cpio archive, or a conda or Debian package.
void examine_archive(Examination *exam, FileType type);
// Counts bytes that stay in memory until the scan ends. False past the limit.
bool examination_may_keep(Examination *exam, uint64_t size);
