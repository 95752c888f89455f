// Where Python's packages lie, by the layouts of its installations. Nothing is run.
#pragma once

#include "base/text.h"

// Whether the folder's name is site-packages or dist-packages.
bool python_is_site(const char *folder);
// Whether some folder of the path has such a name.
bool python_path_is_in_site(const char *path);
// The folders of packages that exist under the prefix of an installation, an environment or a
// user's base. One that links make appear twice is given once, under its first name.
Strings python_sites_under(const char *prefix);
