// Finds a consumer by its id, or by the look of a list.
#pragma once

#include "consumer/consumer.h"

typedef VEC(const Consumer *) Consumers;

Consumers consumers_all(void);
// Returns NULL where no consumer has this id.
const Consumer *consumer_find(const char *id);
// The consumer for which the list was most likely written.
const Consumer *consumer_guess(const char *text);
