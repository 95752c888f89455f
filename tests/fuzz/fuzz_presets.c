// CMakePresets.json, from which `exec` learns the build folder and the compiler.
#include "harness.h"

#include "commands/exec/presets.h"
#include "os/file.h"

static void require_sound(Preset preset) {
    REQUIRE(!preset.folder || path_is_absolute(preset.folder));
}

void fuzz_one(const uint8_t *bytes, size_t size) {
    const char *temporaries = path_absolute(folder_for_temporaries());
    const char *claim = file_create_unique(path_join(temporaries, "gpuarch-presets-"));
    REQUIRE(claim);
    const char *folder = text_format("%s.d", claim);
    const char *path = path_join(folder, "CMakePresets.json");
    Buffer text = {0};
    buffer_add_bytes(&text, (const char *)bytes, size);
    REQUIRE(folder_create(folder) && file_replace(path, &text, FILE_DISPOSABLE));

    require_sound(preset_for_configuring(folder, "c"));
    require_sound(preset_for_building(folder, "b"));
    require_sound(preset_for_workflow(folder, "w"));
    path_remove(path);
    path_remove(folder);
    path_remove(claim);
}
