// Looks into one file, and into the files that it holds. It reports nothing itself.
#pragma once

#include "read/archive/file_type.h"
#include "read/scan/scan_state.h"

// Each is NULL when the file holds nothing of interest. The contents may have failed to open.
ExaminedFile *examine_file(Scan *scan, Contents *contents, const char *path,
                           const ScanOrigin *origin);
// For a layer, a manifest or a configuration of an image that is a folder.
ExaminedFile *examine_image_part(Scan *scan, Contents *contents, const char *path,
                                 const ScanOrigin *origin);

// True, and counts it as read, if a file in a folder is plain data that needs no examination.
bool disk_file_dismiss(Scan *scan, const char *path);
// Gives the same result for each name of one file. A file that holds nothing of interest gives
// NULL, and leaves nothing behind in memory.
ExaminedFile *disk_file_examine(Scan *scan, const char *path, const ScanOrigin *origin);

// What examine.c, which looks into one file, shares with examine_members.c, which opens archives.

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
