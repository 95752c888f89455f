// The GPU code found in one file.
#pragma once

#include "model/compat.h"

typedef enum {
    ROLE_LOADED,      // loaded as it is: about one for each source file
    ROLE_LINKED,      // the result of a device link
    ROLE_RELOCATABLE, // the input of one, which the driver can link again
    ROLE_DATA,        // outside the usual sections: the program picks among these at run time
} ContainerRole;

// All of a file's fat binary containers that have one role and hold the same targets.
typedef struct {
    ContainerRole role;
    Codes codes; // in order; the sizes are summed over the containers
    size_t count;
} Shape;

typedef VEC(Shape) Shapes;

typedef struct {
    const char *path;
    Shapes shapes;         // without containers that hold no kernel and no variable
    Version toolkit;       // the newest that built any of it, where the code tells
    bool is_bare;          // GPU code alone, with no runtime linked to it
    size_t unread_entries; // of kinds that no driver loads directly, such as LTO IR
    bool lacked_zstd;      // so link stubs could not be told from kernels
} CodeFile;

typedef VEC(CodeFile) CodeFiles;
