// Tells for which consumer a person wrote a list.
#pragma once

#include "core/consumer/variables.h"

// Finds the list in a line that was pasted from a shell, a Dockerfile, a makefile, a workflow or a
// CMakeLists.txt.

// The text without its comments and line continuations, and with a CMake call as a -D option.
const char *pasted_plainly(const char *text);
// The list that the text gives to the variable, and another where there are several.
Strings pasted_values(const ListVariable *variable, const char *text);
// Whether the text has an architecture option of nvcc or clang.
bool pasted_has_flags(const char *text);

typedef struct {
    const Consumer *consumer;
    const char *list;      // Without the name of a variable.
    ListVariable variable; // The one that the text named; its name is NULL where it named none.
    const char *ptx_list;  // From a second variable, where the consumer has one for PTX; or NULL.
    const char *unknown_name; // A variable that the text set, and that no row knows; or NULL.
    Strings rivals;           // The assignments, where the text has more than one.
} TypedList;

// Goes by the variable that the text names, or else by the look of the list.
TypedList typed_list_identify(const char *text);
// For a text whose consumer is known. It may still start with the name of a variable.
TypedList typed_list_for(const Consumer *consumer, const char *text);
// What the consumer, at its release, makes of the text.
ArchList typed_list_read(const TypedList *typed, const Consumer *consumer, const Toolkit *toolkit);
