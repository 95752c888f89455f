// The names of kernels and of source files, as they are shown. A binary may hold any bytes there.
#pragma once

// On one line, and cut to a few hundred bytes.
const char *name_for_showing(const char *name);
// The same for a kernel's name as it was written, which the C++ runtime works out. A name that
// could take long to expand is given without its arguments. Without a runtime it stays mangled.
const char *demangle(const char *name);
