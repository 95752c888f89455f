// The files of a scan with their verdicts, and whose code each of them is.
#pragma once

#include "commands/check/compilers/compilers.h"
#include "commands/check/files/file_check.h"
#include "core/plan/request.h"
#include "read/scan/scan.h"

typedef struct {
    const ScannedFile *found;
    const Package *package;      // optional
    const KnownLibrary *library; // optional
    const TorchSite *torch;      // the PyTorch of its environment; optional
    bool is_own;
    bool is_bundled;      // a copy of NVIDIA's library in the wheel of another project
    bool is_outside;      // the checking machine's library, which an environment's file needs
    UseInPackage use;     // own code is required
    const char *only_for; // the one thing for which the PyTorch beside it needs it; optional
    FileCheck check;      // files with the same code share their outcomes
    // Each has a value for each group, and is optional.
    bool *passed_over;        // the file is not loaded there, as where another build of it is
    const bool *whole_serves; // some code of the package or the build that it is a part of runs
    const char *advice;       // how to get code that serves the fleet, where some is lacking
    bool advises_source;      // the advice is to build a published package from source
} InspectedFile;

typedef VEC(InspectedFile) InspectedFiles;
typedef VEC(InspectedFile *) FileList;

// A row of the report: a package, or a file that was named or is in none.
typedef struct {
    const Package *package; // NULL for a file
    FileList files;
} CheckedItem;

typedef VEC(CheckedItem) CheckedItems;

typedef struct {
    Fleet fleet; // with the members that its ranges have for these files
    ImageFleets images;
    InspectedFiles files;
    CheckedItems items;
    CompilerRows compiler_rows;
    PackageList packages; // with GPU code or without
    size_t files_read;
    UnreadFiles unread;
    const char *source_flags; // with which to build a published package; NULL if none lacks code
} Inspection;

// Judges each file by itself.
Inspection inspection_make(const Scan *scan, Strings operands, const Request *request,
                           const ImageFleets *images);
// Fills in `whole_serves`. Call it once the builds that are passed over are known.
void inspection_find_served(Inspection *inspection);
// The worst outcome of each group, in the fleet's order. There are none without GPU code.
Outcomes inspection_outcomes(const Inspection *inspection);

const Judgement *file_judgement(const InspectedFile *file, size_t group);
void file_pass_over(InspectedFile *file, size_t group);
bool file_is_passed_over(const InspectedFile *file, size_t group);
// Whose code the file is on this group, as the `about` of data/findings.tsv. NULL stands for code
// that must run there.
const char *file_standing(const InspectedFile *file, size_t group);
// Whether the group would load the file: it is not passed over, and not for other GPUs alone.
bool file_is_used(const InspectedFile *file, size_t group);
// The outcome with the file's advice as its fix.
Outcome file_outcome(const InspectedFile *file, size_t group);
FindingSubject file_as_subject(const InspectedFile *file);

// The outcome of the worst file that the item needs on this group. False where it uses none.
bool item_outcome(const CheckedItem *item, size_t group, Outcome *outcome);
