#pragma once

// A kernel's name as it was written, by the C++ runtime. Where the system has none, or it does
// not take the name, this is a copy of the name.
const char *demangle(const char *name);
