// Tells from one command line whether it compiles CUDA, and for which targets.
#pragma once

#include "model/compile.h"

// An entry of a compilation database.
typedef struct {
    const char *source;
    const char *directory;
    const char *output;    // optional
    const char *command;   // as a shell would get it, ...
    Strings arguments;     // ... or as words, which outrank it
    const char *expansion; // a word that only the shell can tell the meaning of; optional

    // The CMake module describes whole targets, whose list CMake has yet to turn into flags.
    const char *cmake_list; // optional
    bool is_target;
    bool is_program;
} CommandEntry;

// The toolkit decides what `all` means, and what is built where no architecture is named.
typedef struct {
    const Toolkit *fallback;
    // Optional: the toolkit of the compiler that a command names, or NULL for the fallback.
    const Toolkit *(*ask)(Strings command, const char *directory);
} Compilers;

bool command_is_from_windows(const CommandEntry *entry);
bool command_is_cuda(const CommandEntry *entry);
// The entry must be one that command_is_cuda() accepts.
Compile command_read(const CommandEntry *entry, const Compilers *compilers);
