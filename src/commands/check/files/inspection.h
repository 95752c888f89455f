// All that `check` concludes about the files of a scan: their packages, verdicts and advice.
#pragma once

#include "commands/check/compilers/compilers.h"
#include "commands/check/files/file_check.h"
#include "core/plan/request.h"
#include "read/packages/library.h"
#include "read/packages/package_records.h"
#include "read/scan/scanned.h"

typedef struct {
    const ScannedFile *found;
    const Package *package;      // optional
    const KnownLibrary *library; // optional
    const TorchSite *torch;      // the PyTorch of its environment; optional
    bool is_own;
    bool is_dispensable; // its package does without it on a GPU that it has no code for
    FileCheck check;     // files with the same code share their outcomes
    bool *passed_over;   // for each group, whether its package loads another build; optional
    const char *advice;  // how to get code that serves the fleet, where some is lacking
} InspectedFile;

typedef VEC(InspectedFile) InspectedFiles;
typedef VEC(InspectedFile *) FileList;

// A row of the report: a package, or a file that was named or is in none.
typedef struct {
    const Package *package; // NULL for a file
    FileList files;
} Subject;

typedef VEC(Subject) Subjects;

typedef struct {
    Fleet fleet;
    InspectedFiles files;
    Subjects subjects;
    CompilerRows compiler_rows;
    PackageList packages;
    size_t files_read;
    UnreadFiles unread;
} Inspection;

// What a scan found, and how it was asked for.
typedef struct {
    const Scan *scan;
    const FoundCompilers *machine;
    Strings operands;
    ScannedFiles files;
    Images images;
    MissingLibraries missing;
    UnreadFiles unread;
    size_t files_read;
    const PackageRecords *records;
    bool lists_every_kernel; // --kernels
} Evidence;

// Judges every file, and reports all that is wrong or assumed.
Inspection inspection_make(const Evidence *evidence, const Request *request, Diagnostics *diags);

// The worst outcome of each group, in the fleet's order. There are none without GPU code.
Outcomes inspection_outcomes(const Inspection *inspection);

// Whether the group would load this file, and not another build that its package holds.
bool file_is_used(const InspectedFile *file, size_t group);
// Whether it only came along with PyTorch, which works without it.
bool file_is_extra(const InspectedFile *file);
// The outcome with the file's advice as its fix.
Outcome file_outcome(const InspectedFile *file, size_t group);
// The file whose verdict is the subject's for this group: the worst that it needs. Extra files
// count only where there are no others.
const InspectedFile *subject_worst(const Subject *subject, size_t group);
