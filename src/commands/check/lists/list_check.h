// Will a typed list serve the fleet?
#pragma once

#include "base/text.h"
#include "core/consumer/typed_list.h"
#include "core/plan/outcome.h"
#include "core/plan/request.h"

typedef struct {
    Consumer consumer;
    ArchList list;
    Outcomes outcomes;
    Targets rejected; // By the toolkit, or for lack of a required feature.
    Targets unneeded;
    Targets planned;       // What a list that serves the fleet would build.
    const char *corrected; // In the same spelling; NULL when no list serves the fleet.
    Strings left_to_jit;   // The groups that get only PTX from the corrected list.
} ListCheck;

// The request's consumer is the list's. `origin` names the list in messages, and may be NULL.
ListCheck list_check(ArchList list, const Request *request, const char *origin, Diagnostics *diags);
// The corrected list in the typed spelling: with its variable and separator, quoted for the shell.
const char *list_check_respell(const ListCheck *check, const TypedList *typed,
                               const Toolkit *toolkit);
// The checked list as Torch's CMake files take it. An `f` target that they may refuse becomes the
// `a` targets of the GPUs that it serves, and a list that names nothing, such as `native`, the
// plan.
const char *list_check_for_torch_cmake(const ListCheck *check, const Request *request);

// Looks into an environment that is given as data: this process's, or an image's.

// The entries are NAME=VALUE, and the last one of a name counts. NULL when it is unset or empty.
const char *environment_value(Strings environment, const char *name);

// Will the list that a variable holds serve the fleet?

typedef struct {
    ListVariable variable;
    const char *value;
    Version installed;   // The installed release of the consumer's package, where known.
    bool fleet_is_local; // The fleet is this machine's GPUs, so that `native` is right.
} VariableSetting;

// The request's toolkit is the one that the variable's consumer takes. Only warnings and errors are
// reported, each with a fix. There are no outcomes where the value names nothing to judge.
Outcomes variable_check(const VariableSetting *setting, const Request *request, Diagnostics *diags);
