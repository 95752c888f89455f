// The command line: the table of options, and the parser and the help that both read it.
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

// Reads the words after the program's name. It stops at the first mistake, which it reports.
Options options_parse(Strings words, Diagnostics *diags);
void help_write(const Options *options, Buffer *out);
