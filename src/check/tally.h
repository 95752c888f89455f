// Counts the containers of a file that load on one group, and those that do not.
#pragma once

#include "model/code_file.h"

// What a container is to the program that holds it.
typedef enum {
    DUTY_ORDINARY,    // it must load
    DUTY_LINKED,      // it must load, or else the driver links its pieces again
    DUTY_RELOCATABLE, // one of those pieces
    DUTY_OPTIONAL,    // `a` or `f` code alone, or code outside the usual sections
} Duty;

typedef struct {
    const Shape *shape;
    Duty duty;
    int majors; // the generations that it was built with cubins for
} Part;

// A file's shapes, each with its duty.
typedef struct {
    const CodeFile *file;
    VEC(Part) parts;
    int most_majors;
} Anatomy;

typedef struct {
    size_t running;
    Judgement best;
    Judgement worst_running;
    size_t failing;
    Judgement failure; // the one that a program meets first
    const Shape *failing_shape;
    Targets linked_without_it; // the loaded results of the device link, where they lack that shape
} Tally;

Anatomy anatomy_of(const CodeFile *file);
bool anatomy_has_role(const Anatomy *anatomy, ContainerRole role);

Judgement shape_judge(const CodeFile *file, const Shape *shape, const Group *group);

void tally_add_shape(Tally *tally, const CodeFile *file, const Shape *shape, const Group *group);
Tally tally_duty(const Anatomy *anatomy, Duty duty, const Group *group);
Tally tally_all(const Anatomy *anatomy, const Group *group);
// The containers that must all load.
Tally tally_required(const Anatomy *anatomy, const Group *group);

// The source files, as far as the binary tells them, of the containers that the group cannot load:
// of all of them, and of those that it must load.
Strings sources_not_loaded(const CodeFile *file, const Group *group);
Strings sources_required_in_vain(const CodeFile *file, const Group *group);
