// What a Python environment imports from outside its own folder: editable installs, other .pth
// entries, and the packages of the Python that it was made from.
#pragma once

#include "base/text.h"
#include "read/archive/contents.h"

// Whether it is a .pth file that Python reads as it starts. Elsewhere that ending means weights.
bool python_is_path_file(const char *path);
// The packages and extension modules that the file makes importable. After a fault, these are
// the ones that its other lines name.
Strings python_imports_of(const char *path_file, Fault *fault);
// The site-packages of the base Python, if the pyvenv.cfg lets its environment see them.
Strings python_shared_sites(const char *configuration);
