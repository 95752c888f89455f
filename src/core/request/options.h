// What the command line asks for. src/cli fills it in.
#pragma once

#include "core/model/policy.h"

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
    ForceMode force;
    Strings operands; // paths, or the command of `exec`

    Strings inventories;
    Strings gpus;
    VEC(DriverOption) drivers;
    Strings select;

    const char *fallback; // the GPUs to take when none is named or visible

    Settings policy; // applied after the inventory's
    const char *nvcc;
    const char *python;
    const char *project; // --for
    const char *kernel;
    Strings kernel_options; // -I and -D, as nvcc spells them

    const char *archs;
    const char *platform;
    Strings built;

    const char *format;
    const char *separator;
    const char *output;
    Strings replaced; // the options whose earlier value a later one replaced

    bool command_named;
    bool local;
    bool features;
    bool kernels;
    bool no_libraries;
    bool no_check;
    bool fail_fast;
    bool replace;
    bool dry_run;
    bool quiet;
    bool help;
    bool version;
} Options;

const char *command_name(Command command);
// Whether the command line, and not only an inventory, sets this key of the policy.
bool options_set_policy(const Options *options, const char *key);
// Reports a mistake in the command line.
void options_reject(Diagnostics *diags, const char *message, const char *fix);
// Reports the options that cannot be used beside the others. `policy` is that of the inventories
// and the command line together.
void options_report_conflicts(const Options *options, const Policy *policy, Diagnostics *diags);

// Whether a command can go on: there has been no bad input, and the machine lacks nothing.
bool can_go_on(const Diagnostics *diags);
bool has_bad_input(const Diagnostics *diags);
