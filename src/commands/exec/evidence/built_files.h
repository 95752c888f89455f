// Reads the files of a build, and makes pieces of those that hold GPU code.
#pragma once

#include "base/map.h"
#include "commands/exec/evidence/built.h"
#include "read/binary/code_file.h"

typedef struct {
    CodeFile code;
    PieceKind kind;
    const char *runpath; // optional
} BuiltFile;

typedef VEC(BuiltFile) BuiltFiles;

typedef struct {
    const BuildRun *run;
    BuiltFiles files;
    Map read; // the identities of the files that have been read
    Diagnostics *diags;
} FileReader;

// Reads a path from --built, where any trouble is an error.
void built_files_read_named(FileReader *reader, const char *path);
// The GPU code in a file that was found. It gives nothing for one that has been read before.
BuiltFiles built_files_read(FileReader *reader, const char *path, PieceKind kind);
void built_files_keep(FileReader *reader, BuiltFiles files);
// Adds the targets of each of the file's containers to a set, as targets_text() spells them.
void built_file_add_lists(const BuiltFile *file, Map *lists);
bool built_file_has_list_among(const BuiltFile *file, const Map *lists);
void built_files_judge(const FileReader *reader, const Request *request, Built *built);
