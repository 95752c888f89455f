// The command line.
#pragma once

#include "model/policy.h"

typedef enum {
    COMMAND_FLAGS,
    COMMAND_EXPLAIN,
    COMMAND_CHECK,
    COMMAND_IMPORT,
    COMMAND_DOCTOR,
    COMMAND_EXEC,
    COMMAND_COUNT
} Command;

typedef struct {
    Command command;
    bool command_named;

    Strings inventories;
    Strings gpus;
    const char *driver;
    Strings select;
    bool local;

    const char *nvcc;
    const char *python;
    const char *kernel;
    Strings kernel_options; // -I and -D, as nvcc spells them

    bool features;
    const char *archs;
    bool force;

    const char *format;
    const char *output;
    bool quiet;
    bool help;
    bool version;

    Settings policy;  // applied after the inventory's
    Strings operands; // paths, or the command of `exec`
} Options;

const char *command_name(Command command);
// Reads the words after the program's name. It stops at the first mistake, which it reports.
Options options_parse(Strings words, Diagnostics *diags);
// Whether the command line, and not only an inventory, sets this key of the policy.
bool options_set_policy(const Options *options, const char *key);
// Reports a mistake in the command line.
void options_reject(Diagnostics *diags, const char *message, const char *fix);
