#pragma once

#include "core/request/session.h"

// Each returns the exit status.
int command_flags(Session *session);
int command_explain(Session *session);
int command_check(Session *session);
int command_import(Session *session);
int command_doctor(Session *session);
int command_exec_build(Session *session);
int command_slim(Session *session);
// What the stand-in nvcc of `exec --force` runs: its folder, then nvcc's arguments.
int command_as_nvcc(Strings words);
