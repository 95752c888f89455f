// Which of the scanned compilers and CUDA libraries a package will find when it runs.
#pragma once

#include "commands/check/compilers/compilers.h"
#include "core/plan/compile_rules.h"

typedef VEC(int) CudaMajors;

// A package, or a file that is in none, with all that was scanned around it.
typedef struct {
    const Scan *scan;
    const FoundCompilers *machine; // optional
    const Package *package;        // NULL for a file
    Location location;             // the package's root, or the file
    const ImageFacts *image;       // that it lies in; optional
} Surroundings;

Surroundings surroundings_of(const Scan *scan, const FoundCompilers *machine,
                             const Package *package, Location location);
// The package's title, or the file's name.
const char *surroundings_title(const Surroundings *around);
// Whether the file lies in a place of data/runtime-compilers.tsv: own, wheels, conda or system.
bool surroundings_hold(const Surroundings *around, const char *place, const ScannedFile *file);
// The packages of the same site-packages or conda environment.
PackageList surroundings_neighbours(const Surroundings *around);
// The CUDA libraries that its own files need or open.
VersionedLibraries surroundings_wanted(const Surroundings *around);

// The major versions that the rule's compiler may have. None stands for any.
CudaMajors compiler_majors_for(const Surroundings *around, const CompileRule *rule);
bool cuda_majors_allow(CudaMajors majors, int major);
// The compilers in the first place that has any. With several, the files do not tell which is
// taken.
FoundCompilers compilers_find(const Surroundings *around, const CompileRule *rule);

// Names the package or the file in the finding, for the reader and for `accept:`.
void surroundings_mark_finding(const Surroundings *around, Diagnostic *entry);
