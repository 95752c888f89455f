// Reads what make and ninja answer when they are asked about their rules. Both have expanded their
// variables, functions and conditions by then.
#pragma once

#include "base/text.h"

typedef struct {
    Strings outputs;    // absolute paths of what the goals need and some rule makes
    Strings remakable;  // those of them for which a recipe is sure to be found
    Strings recursions; // the recipe lines that start another make, and that can be expanded
    bool is_partial;    // a prerequisite or a $(shell) call was not expanded
    bool has_clean_goal;
    bool hides_builds; // some other recipe line may start a build as well
    // NAME=VALUE for each variable that holds the full path of nvcc, with the bare name in its
    // place.
    Strings nvcc_settings;
} ToolAnswer;

// From the data base that `make -p` prints. With no goals it starts from make's default goal.
// Returns false when the text holds no data base.
bool answer_of_make(const char *text, const char *folder, Strings goals, ToolAnswer *answer);
// From what `ninja -t graph` prints.
ToolAnswer answer_of_ninja(const char *text, const char *folder);
