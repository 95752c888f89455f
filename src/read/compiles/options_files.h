// The places beside its command line where nvcc takes options: --options-file, and two variables.
#pragma once

#include "base/text.h"

// The words, with each options file replaced by its own words. Relative names start at the folder.
Strings options_files_expand(Strings words, const char *folder);
// The same, with the words of NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS too.
Strings options_files_expand_with_variables(Strings words, const char *folder);

// Takes the comma-separated value of --options-file. Each file that holds architecture options is
// replaced in the list by a copy without them, in `copies_folder`. The build's own files stay.
const char *options_files_clean(const char *list, const char *copies_folder);
// Takes the architecture options out of the two variables, in this process's environment.
void options_files_clean_variables(const char *copies_folder);
