// CMake's presets, which name the build folder and the compiler in place of the command line.
#pragma once

#include "base/text.h"

typedef struct {
    const char *folder;        // absolute; NULL when the preset names none, or cannot be read
    const char *cuda_compiler; // optional
    bool sets_architectures;
    Strings goals;             // of a build preset
    const char *configuration; // of a build preset; optional
} Preset;

// `source` is the folder of CMakePresets.json.
Preset preset_for_configuring(const char *source, const char *name);
// These give the configure preset that the named one leads to.
Preset preset_for_building(const char *source, const char *name);
Preset preset_for_workflow(const char *source, const char *name);
