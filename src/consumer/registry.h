// Finds a consumer by its id.
#pragma once

#include "consumer/consumer.h"

typedef VEC(const Consumer *) Consumers;

// The general ones, and then the projects that can be given a list.
Consumers consumers_all(void);
// Returns NULL where no consumer or project has this id.
const Consumer *consumer_find(const char *id);
