// Which consumer or project a list is for, and at which release of PyTorch.
#pragma once

#include "core/consumer/variables.h"
#include "core/request/resolve.h"

// What --for takes beside consumers and projects.
#define INSTALLER_NAMES "pip uv conda"

// Whether the list is for PyTorch, or its variable is only set beside the others.
typedef enum { TORCH_ON_THE_SIDE, TORCH_READS_THE_LIST } TorchRole;

// The release that is stated, or else installed; unknown when there is neither.
Version torch_release_for(const Options *options, const BuildHints *build, const Request *request,
                          TorchRole role, Diagnostics *diags);
// Naming a package's release, or a Python in which to find it, says that a list is for that
// package. Returns NULL where the options do neither.
const Consumer *consumer_of_stated_package(const Options *options);
// The consumer or project that --for names. Where there is none, or the project takes no list, it
// reports that and returns NULL.
const Consumer *consumer_named(const char *name, Diagnostics *diags);
// The variable that a project is given; NULL for a consumer that is not a project.
const ListVariable *variable_of_project(const Consumer *consumer);
// Passes on what else the builder of the project must know. The id may be NULL.
void advise_on_project(const char *id, Diagnostics *diags);
