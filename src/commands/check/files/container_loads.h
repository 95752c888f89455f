// Counts the containers of a file that load on one group, and those that do not.
#pragma once

#include "read/binary/code_file.h"
#include "read/packages/library.h"

// What a container is to the program that holds it.
typedef enum {
    MUST_LOAD,
    MUST_LOAD_OR_RELINK, // the result of a device link, whose pieces the driver can link again
    MUST_BE_LINKED,      // one of those pieces
    MAY_FAIL,            // in published code: only `a` or `f` code, or outside the usual sections
} Obligation;

typedef struct {
    const Shape *shape;
    Obligation obligation;
    int majors; // the generations that it was built with cubins for
} ContainerPart;

// A file's shapes, each with its obligation.
typedef struct {
    const CodeFile *file;
    VEC(ContainerPart) list;
    int most_majors;
} ContainerParts;

typedef struct {
    size_t running;
    Judgement best;
    Judgement worst_running;
    size_t failing;
    Judgement failure; // the one that a program meets first
    const Shape *failing_shape;
    Targets linked_without_it; // the loaded results of the device link, where they lack that shape
} LoadCount;

ContainerParts container_parts_of(const CodeFile *file, ContainerNeeds needs);
bool parts_have_role(const ContainerParts *parts, ContainerRole role);
Judgement shape_judge(const CodeFile *file, const Shape *shape, const Group *group);

// Of the containers that must all load.
LoadCount count_required_loads(const ContainerParts *parts, const Group *group);
// Of those that may fail.
LoadCount count_optional_loads(const ContainerParts *parts, const Group *group);
// Of those that span the most generations, which every call of a library passes through.
LoadCount count_general_loads(const ContainerParts *parts, const Group *group);
LoadCount count_all_loads(const ContainerParts *parts, const Group *group);

// The source files, as far as the binary tells them, of the containers that the group cannot load.
Strings sources_not_loaded(const CodeFile *file, const Group *group);
