// The variables through which consumers take their lists: the rows of data/variables.tsv.
#pragma once

#include "consumer/consumer.h"

typedef struct {
    const char *name;
    const Consumer *consumer;
    bool is_additive; // Its list adds to the build's own, so it need not serve the fleet alone.
} ListVariable;

typedef VEC(ListVariable) ListVariables;

// A variable with the list that it is to hold.
typedef struct {
    const char *name;
    const char *value;
    const char *consumer_id;
} Assignment;

typedef VEC(Assignment) Assignments;

// The variables with this word among their uses, in the table's order.
ListVariables list_variables_for(const char *use);
