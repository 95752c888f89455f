// Tells from one command line whether it compiles CUDA, and for which targets.
#pragma once

#include "core/model/toolkit.h"
#include "read/compiles/rewrite.h"

// One CUDA compile that a build is configured to run, and the code that it will make.
typedef struct {
    const char *source;
    const char *directory; // where the command runs
    const char *output;    // optional
    Strings words;         // the compiler and its arguments, with the words of options files
    bool is_clang;

    const Toolkit *toolkit;
    bool is_toolkit_assumed; // its own compiler cannot be run here
    Targets targets;
    Strings faults;     // what the compiler will refuse, or what makes the list unfit
    bool is_native;     // it asks for the GPUs of the build machine
    bool is_one_image;  // it makes a bare cubin or PTX file, which a program loads by itself
    bool is_program;    // it stands for a whole program, which has no other code to turn to
    bool is_library;    // it stands for a whole library of the CMake module
    const char *unread; // why its targets cannot be told; NULL when they can
} Compile;

typedef VEC(Compile) Compiles;

// What a configured compile builds when the stand-in nvcc of `exec --force` gets it.
void compile_force(Compile *compile, const ForcePlan *plan);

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

// The main input of an nvcc call that runs in this folder, or NULL.
const char *nvcc_call_source(Arguments arguments, const char *folder);
// The file that the call names as its output, or else the one that nvcc makes of that input.
const char *nvcc_call_output(Arguments arguments, const char *source);
