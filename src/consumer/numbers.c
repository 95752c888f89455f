// Bare lists, 80;90 and 8.0;9.0, for a project that has no row in data/projects.tsv. Nothing is
// known of the PTX that such a project adds, so every GPU must get a cubin.
#include "consumer/entry_list.h"

static const Notation NUMBERS = {
    .patterns = "{90}",
    .separator = ";",
    .other_separators = ", ",
    .suffixes = "a f",
    .entries = "",
};

static const Notation DOTTED = {
    .patterns = "{9.0}",
    .separator = ";",
    .other_separators = ", ",
    .suffixes = "a f",
    .entries = "",
};

const Consumer CONSUMER_NUMBERS = {
    .id = "numbers",
    .name = "a list of numbers",
    .nvcc = SEARCH_ON_PATH,
    .ptx = PTX_RULE_NONE,
    .notation = &NUMBERS,
    .read = entry_list_read,
    .write = entry_list_write,
};

const Consumer CONSUMER_DOTTED = {
    .id = "dotted",
    .name = "a list of capabilities",
    .nvcc = SEARCH_ON_PATH,
    .ptx = PTX_RULE_NONE,
    .notation = &DOTTED,
    .read = entry_list_read,
    .write = entry_list_write,
};
