// getopt_long, which Microsoft's C library lacks. This one does only what src/cli asks: as with
// letters that start "-:", it gives operands in order as 1, and a missing value as ':'.
// It takes no abbreviations, and prints nothing.
#pragma once

enum { no_argument, required_argument, optional_argument };

struct option {
    const char *name;
    int has_arg;
    int *flag; // must be NULL
    int val;
};

extern char *optarg;
extern int optind;
extern int optopt;

int getopt_long(int count, char *const *words, const char *letters, const struct option *names,
                int *unused_index);
