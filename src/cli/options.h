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
    Strings inventories, gpus, select, kernel_options;
    const char *driver, *nvcc, *python, *kernel, *format, *output, *archs;
    bool local, features, force, quiet, help, version;
    Settings policy;  // applied after the inventory's
    Strings operands; // paths, or the command of `exec`
} Options;

typedef enum { STORE_SWITCH, STORE_TEXT, STORE_LIST, STORE_POLICY, STORE_KERNEL_OPTION } Storage;

typedef struct {
    const char *name;
    char letter;
    const char *value; // its name in the help; NULL for a switch
    unsigned commands; // a bit for each command that takes it
    Storage storage;
    size_t offset; // of its field in Options
    const char *help;
} Option;

typedef struct {
    const Option *items;
    size_t count;
} OptionTable;

OptionTable options_table(void);
const char *command_name(Command command);
Options options_parse(Strings words, Diagnostics *diags);
bool options_set_policy(const Options *options, const char *key);
void options_reject(Diagnostics *diags, const char *message, const char *fix);
