#pragma once

#include "core/request/options.h"

void help_write(const Options *options, Buffer *out);
