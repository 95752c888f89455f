// What a build is given beside its lists: the toolkit that was chosen for it, and FORCE_CUDA.
#pragma once

#include "core/consumer/variables.h"

// The columns of data/toolkit-variables.tsv that say when a variable is set.
typedef enum { TOOLKIT_IS_CHOSEN, TOOLKIT_IS_FORCED } ToolkitOccasion;

// The variables through which builds find this nvcc and its toolkit's folder.
Assignments toolkit_variables(ToolkitOccasion occasion, const char *folder, const char *nvcc);
// The same for a toolkit that the user has named, which may have clang for its compiler.
Assignments variables_of_chosen_toolkit(const Toolkit *toolkit);
// The folder that must be on PATH for `nvcc` to be this toolkit's.
const char *toolkit_folder_for_path(const Toolkit *toolkit);
// The variables that lead to nvcc. `holding` is "program" or "folder".
Strings toolkit_variable_names(const char *holding);
// Many Python packages build no GPU code without a visible GPU, unless FORCE_CUDA is 1. A value
// that is set already stays.
Assignment force_cuda_assignment(void);
