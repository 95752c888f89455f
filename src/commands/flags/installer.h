// `--for pip`, `--for uv` and `--for conda`: what to tell an installer, so that it takes builds
// that serve the fleet and not the machine that it runs on. Neither a toolkit nor PyTorch is
// needed.
#pragma once

#include "core/request/options.h"

// `name` is the value of --for, or NULL.
bool installer_is_named(const char *name);
// For `gpuarch` and `gpuarch explain`.
int command_installer(const Options *options, Diagnostics *diags);
