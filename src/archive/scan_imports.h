// What the Python environments that a walk meets import from elsewhere, such as editable installs.
#pragma once

#include "archive/scan_state.h"

// Keeps the file for later, if it is a .pth file or a pyvenv.cfg.
void imports_add_setting(Scan *scan, const char *path, const Origin *origin);
void scan_python_paths(Scan *scan);
