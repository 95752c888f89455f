#include "build/up_to_date.h"

#include "build/generated.h"
#include "build/makefile.h"
#include "build/names.h"
#include "os/file.h"
#include "probe/cache.h"

static const char *makefile_text(const Step *step) {
    if (step->makefile)
        return file_text(path_from(step->folder, step->makefile));
    Strings names = text_words("GNUmakefile makefile Makefile", " ");
    FOR_EACH (name, names)
        if (path_exists(path_join(step->folder, *name)))
            return file_text(path_join(step->folder, *name));
    return NULL;
}

static void add_existing(Strings *outputs, Strings names, const char *folder) {
    FOR_EACH (name, names) {
        const char *path = path_from(folder, *name);
        if (may_hold_code(path))
            VEC_PUSH(*outputs, path);
    }
}

Strings up_to_date_named(const CommandLine *command) {
    Strings outputs = {0};
    FOR_EACH (step, command->steps) {
        if (step->tool != TOOL_MAKE && step->tool != TOOL_GENERATED)
            continue;
        add_existing(&outputs, step->goals, step->folder);
        if (generated_is_folder(step->folder)) {
            if (step_builds_everything(step))
                add_existing(&outputs, generated_outputs(step->folder), step->folder);
            continue;
        }
        const char *text = makefile_text(step);
        if (text)
            add_existing(&outputs, makefile_outputs(text, step->goals, step->assignments),
                         step->folder);
    }
    return outputs;
}

// A configured folder inside the project is a build of its own.
static bool is_in_other_build(const char *path, const char *top) {
    for (const char *folder = path_parent(path); strlen(folder) > strlen(top);
         folder = path_parent(folder))
        if (generated_is_folder(folder))
            return true;
    return false;
}

static void add_named_after_sources(Strings *outputs, const Step *step, const Changes *changes) {
    FOR_EACH (path, changes->old) {
        if (!map_get(&changes->source_stems, path_stem(*path)))
            continue;
        if (!path_is_within(*path, step->folder))
            continue;
        // PyTorch writes a build.ninja of its own under the folder of setup.py.
        if (step->tool == TOOL_SETUP_PY || !is_in_other_build(*path, step->folder))
            VEC_PUSH(*outputs, *path);
    }
}

static const char *cache_key(const char *key) {
    return text_format("built by %s", key);
}

Strings up_to_date_likely(const CommandLine *command, const Changes *changes, const char *key) {
    Strings outputs = {0};
    Strings remembered = text_words(text_or(cache_get(cache_key(key)), ""), "\n");
    FOR_EACH (path, remembered)
        if (path_is_file(*path))
            VEC_PUSH(outputs, *path);
    if (outputs.count)
        return outputs;
    FOR_EACH (step, command->steps) {
        bool is_whole_make = step->tool == TOOL_MAKE && step_builds_everything(step);
        if (is_whole_make || step->tool == TOOL_SETUP_PY)
            add_named_after_sources(&outputs, step, changes);
    }
    return outputs;
}

void up_to_date_remember(const char *key, Strings paths) {
    cache_put(cache_key(key), strings_join(paths, "\n"));
}
