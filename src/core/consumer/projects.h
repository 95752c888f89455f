// Projects that take their architectures in a way of their own: the rows of data/projects.tsv.
#pragma once

#include "core/consumer/variables.h"

typedef enum {
    MARKER_IN_FILE,
    MARKER_IN_CMAKE_COMMAND,
    MARKER_IN_PIP_COMMAND,
} MarkerPlace;

// A sign by which a project is recognised: some words in a file, or in the build's command.
typedef struct {
    MarkerPlace place;
    const char *file; // Relative to the source folder.
    const char *words;
} Marker;

typedef VEC(Marker) Markers;

typedef struct {
    Consumer consumer;
    const char *release; // The one that its row was checked against.
    const char *aliases; // Separated by spaces.
    Markers markers;
    const char *advice; // What else its builder must know, or NULL.
} Project;

typedef VEC(Project) Projects;

Projects projects_all(void);
// Takes an id, a name or an alias, in any letter case. Returns NULL where there is no such project.
const Project *project_find(const char *name);
// The variable that the project is given, or NULL where its list is fixed.
const ListVariable *project_variable(const Project *project);
// Whether the text holds the marker's words, whatever blanks and quotes stand between them.
bool marker_is_in(const Marker *marker, const char *text);
