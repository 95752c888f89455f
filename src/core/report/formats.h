// The output formats of `gpuarch flags`.
#pragma once

#include "core/consumer/variables.h"
#include "core/plan/plan.h"

// All that is known once a plan is made.
typedef struct {
    Request request;
    Plan plan;
    const Consumer *speller;       // Whose spelling a bare list has.
    Assignments assignments;       // The format's variables, each planned for its own consumer.
    Assignment project_assignment; // Its name is NULL unless the plan is for a project.
    const char *path_folder;       // To go first on PATH, for a toolkit that was named; optional.
    bool with_features;
    const Diagnostics *diags;
} Report;

// Where the release of a consumer's package comes from when neither it nor a Python is named.
typedef enum { RELEASE_AS_STATED, RELEASE_AS_INSTALLED } ReleaseSource;

typedef struct {
    const char *name;
    const Consumer *reader; // The consumer that the plan is made and spelled for.
    void (*write)(const Report *report, Buffer *out);
    const char *variables; // The use in data/variables.tsv whose variables it sets, or NULL.
    ReleaseSource releases;
    bool is_environment;         // It also exports what `exec` does beside the lists.
    const ListVariable *project; // Under --for: the variable whose consumer is planned for instead.
} Format;

// Plans for every variable that `gpuarch exec` exports. It has no writer.
extern const Format FORMAT_EXEC;

// Returns NULL where no format has this name.
const Format *format_find(const char *name);
Strings format_names(void);
// The format as it is under --for PROJECT: it plans for the project, and sets that one variable.
// `format` may be NULL, for the bare assignment. Returns false where it cannot hold the variable.
bool format_for_project(const Format *format, const ListVariable *variable, Format *adapted);
