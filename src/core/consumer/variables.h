// The variables through which consumers take their lists: the rows of data/variables.tsv.
#pragma once

#include "core/consumer/consumer.h"

typedef enum {
    FORM_ENVIRONMENT, // NAME=LIST, in the environment.
    FORM_CACHE,       // -DNAME=LIST, for CMake.
    FORM_SWITCH,      // -DNAMEENTRY=ON, for CMake.
    FORM_ARGUMENT,    // NAME=LIST, among a tool's arguments.
    FORM_NIX,         // NAME = [ LIST ];
} VariableForm;

typedef struct {
    const char *name;
    const Consumer *consumer;
    VariableForm form;
    bool is_additive; // It adds to a build's own flags, so its list need not serve the fleet alone.
    bool holds_ptx;   // Its entries are PTX, beside the cubins of another variable.
} ListVariable;

typedef VEC(ListVariable) ListVariables;

// A variable with the list that it is to hold.
typedef struct {
    const char *name;
    const char *value;
    const char *consumer_id;
    VariableForm form;
} Assignment;

typedef VEC(Assignment) Assignments;

ListVariables list_variables_all(void);
// The variables with this word among their uses, in the table's order. NULL takes all.
ListVariables list_variables_for(const char *use);

Assignment assignment_make(const ListVariable *variable, const char *value);
// The assignment as its form has it, without a shell's quotes.
const char *assignment_text(const Assignment *assignment);
