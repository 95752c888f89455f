// Where things are on this machine.
#pragma once

#include "base/diag.h"
#include "core/model/toolkit.h"

typedef enum { DRIVER_LIBRARY_NVML, DRIVER_LIBRARY_CUDA } DriverLibrary;

// An absolute system path, under $GPUARCH_SYSROOT when that is set.
const char *system_path(const char *path);
// The version of the loaded kernel module, or an unknown one.
Driver system_kernel_driver(void);
// Opens one of the driver's libraries, which WSL2 and older Windows drivers keep in a folder
// of their own.
void *system_open_driver_library(DriverLibrary which, const char **error);
// Whether this is one of the libraries that a toolkit has only for linking against.
bool system_is_stub(const char *library);

// The name by which the loader would find the toolkit's version of it: libnvrtc.so.12.
// On Windows it is the full path, where the DLL is on PATH.
const char *system_library_name(Version toolkit, const char *stem);
// The toolkit's own library where it has one, and otherwise that name.
const char *system_library_to_load(const Toolkit *toolkit, const char *stem);
// The path of the second library that this NVRTC needs.
const char *system_nvrtc_builtins(const char *nvrtc, Version version);
Strings system_toolkit_includes(const Toolkit *toolkit);

// Answers kept between runs. Whatever goes wrong here costs only time.

// $GPUARCH_CACHE_DIR, or gpuarch in the user's cache folder; NULL when there is no home.
const char *cache_folder(void);
// The key holds everything that the answer depends on. NULL unless a whole entry has that very key.
const char *cache_get(const char *key);
void cache_put(const char *key, const char *value);

// `exec` names its own fleet here, for a gpuarch that its command runs.
#define EXEC_INVENTORY_VARIABLE "GPUARCH_EXEC_INVENTORY"
