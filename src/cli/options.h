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
    COMMAND_SLIM,
    COMMAND_COUNT
} Command;

typedef enum { FORCE_OFF, FORCE_REPLACE, FORCE_NARROW } ForceMode;

// One --driver, and where it stood among the --gpu options.
typedef struct {
    const char *version;
    size_t gpus_before;
} DriverOption;

typedef struct {
    Command command;
    bool command_named;

    Strings inventories;
    Strings gpus;
    VEC(DriverOption) drivers;
    Strings select;
    bool local;

    const char *nvcc;
    const char *python;
    const char *kernel;
    Strings kernel_options; // -I and -D, as nvcc spells them

    const char *project; // --for
    bool features;

    const char *archs;
    bool kernels;
    bool no_libraries;
    const char *platform;

    ForceMode force;
    bool no_check;
    Strings built;

    bool dry_run;

    const char *format;
    const char *separator;
    const char *output;
    bool quiet;
    bool help;
    bool version;

    Settings policy;  // applied after the inventory's
    Strings operands; // paths, or the command of `exec`
    Strings replaced; // the options whose earlier value a later one replaced
} Options;

const char *command_name(Command command);
// Reads the words after the program's name. It stops at the first mistake, which it reports.
Options options_parse(Strings words, Diagnostics *diags);
// Whether the command line, and not only an inventory, sets this key of the policy.
bool options_set_policy(const Options *options, const char *key);
// The entries of a repeatable option whose values are lists, such as --select a,b --select c.
Strings options_split_at_commas(Strings values);
// Reports a mistake in the command line.
void options_reject(Diagnostics *diags, const char *message, const char *fix);
