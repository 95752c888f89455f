// Which files a makefile builds, as far as its text tells without running anything.
#pragma once

#include "base/text.h"

typedef struct {
    Strings outputs; // the names that have a rule and that the goals need, directly or not
    Strings scripts; // the lines of their recipes that may start another build
} MakefileWork;

// It works in `folder`. With no goal it starts from the first rule. `assignments` are the
// NAME=VALUE words of the command. Of make's language it knows includes, variables, $@ and
// $(NAME:.a=.b); what a function or a pattern rule gives is not found.
MakefileWork makefile_read(const char *text, const char *folder, Strings goals,
                           Strings assignments);
