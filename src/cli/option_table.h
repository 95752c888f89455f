// The table of options, which the parser and the help both read.
#pragma once

#include "core/request/options.h"

// How an option's value is kept in Options.
typedef enum {
    STORE_SWITCH,
    STORE_TEXT,      // a later value replaces an earlier one
    STORE_ONLY_TEXT, // a second value is refused, since the first would go unchecked
    STORE_LIST,
    STORE_POLICY,
    STORE_KERNEL_OPTION,
    STORE_DRIVER,
    STORE_FORCE,
} Storage;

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
bool option_is_for(const Option *option, Command command);
