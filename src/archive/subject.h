// What examine.c and examine_archive.c share.
#pragma once

#include "archive/file_type.h"
#include "archive/scan_state.h"

// One file that is being examined.
typedef struct {
    Scan *scan;
    Contents *contents;
    const char *path;
    const Origin *origin;
    int depth;        // how many archives it lies in
    bool may_be_part; // its name is one that a layer or a manifest may have
    bool is_unpacked; // its contents are those of a compressed file
    Finding finding;
    Entry *last_entry;
    Fault fault;
} Subject;

// NULL when it holds nothing of interest.
Finding *examine_subject(Subject *subject, FileType type);
void examine_as(Subject *subject, FileType type);
// For a ZIP, tar or cpio archive, or a conda or Debian package.
void examine_archive(Subject *subject, FileType type);
// Counts bytes that stay in memory until the scan ends. False past the limit.
bool subject_may_keep(Subject *subject, uint64_t size);
