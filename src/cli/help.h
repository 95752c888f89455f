#pragma once

#include "cli/options.h"

void help_write(const Options *options, Buffer *out);
