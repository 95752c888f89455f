#include "commands/exec/evidence/up_to_date.h"

#include "commands/exec/evidence/generated.h"
#include "commands/exec/evidence/makefile.h"
#include "core/probe/system.h"
#include "os/child.h"
#include "os/file.h"
#include "read/compiles/build_names.h"

// A folder that links to itself could lead from one makefile to the next for ever.
enum { MOST_BUILDS = 2000 };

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

static const char *step_key(const Step *step) {
    return text_format("%s\n%s\n%s", step->folder, text_or(step->makefile, ""),
                       strings_join(step->goals, " "));
}

// The folders that `for d in a b` goes through.
static Strings loop_folders(Steps script) {
    Strings folders = {0};
    FOR_EACH (step, script) {
        if (!text_equal(step->words.items[0], "for"))
            continue;
        FOR_EACH (word, step->words)
            if (path_is_folder(path_from(step->folder, *word)))
                VEC_PUSH(folders, path_from(step->folder, *word));
    }
    return folders;
}

// Adds the builds that a line of a recipe starts. As in make, the command's assignments reach them.
static void add_inner_steps(Steps *steps, const Step *outer, const char *script) {
    Steps inner = command_line_read(command_of("sh", "-c", script, NULL), outer->folder).steps;
    Strings looped = loop_folders(inner);
    FOR_EACH (step, inner) {
        Strings assignments = {0};
        strings_add_all(&assignments, outer->assignments);
        strings_add_all(&assignments, step->assignments);
        step->assignments = assignments;
        if (!strchr(step->folder, '$')) {
            VEC_PUSH(*steps, *step);
            continue;
        }
        FOR_EACH (folder, looped) {
            step->folder = *folder;
            VEC_PUSH(*steps, *step);
        }
    }
}

static void add_outputs_of(Strings *outputs, const Step *step, Steps *later) {
    add_existing(outputs, step->goals, step->folder);
    if (generated_is_folder(step->folder)) {
        if (step_builds_everything(step))
            add_existing(outputs, generated_outputs(step->folder), step->folder);
        else
            add_existing(outputs, generated_outputs_for(step->folder, step->goals), step->folder);
        return;
    }
    const char *text = makefile_text(step);
    if (!text)
        return;
    MakefileWork work = makefile_read(text, step->folder, step->goals, step->assignments);
    add_existing(outputs, work.outputs, step->folder);
    FOR_EACH (script, work.scripts)
        add_inner_steps(later, step, *script);
}

// The steps grow by the builds that their recipes start.
static Strings outputs_of_steps(Steps steps) {
    Strings outputs = {0};
    Map seen = {0};
    for (size_t next = 0; next < steps.count && seen.count < MOST_BUILDS; next++) {
        Step step = steps.items[next];
        bool builds = step.tool == TOOL_MAKE || step.tool == TOOL_GENERATED;
        if (!builds || map_get(&seen, step_key(&step)))
            continue;
        map_set(&seen, step_key(&step), &seen);
        add_outputs_of(&outputs, &step, &steps);
    }
    return outputs;
}

Strings up_to_date_named(const CommandLine *command) {
    Steps steps = {0};
    FOR_EACH (step, command->steps)
        VEC_PUSH(steps, *step);
    return outputs_of_steps(steps);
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

static Strings named_after_sources(const CommandLine *command, const Changes *changes) {
    Strings outputs = {0};
    FOR_EACH (step, command->steps) {
        bool is_whole_make = step->tool == TOOL_MAKE && step_builds_everything(step);
        if (is_whole_make || step->tool == TOOL_SETUP_PY)
            add_named_after_sources(&outputs, step, changes);
    }
    return outputs;
}

// A step that names a CUDA source is a compile by hand.
static bool hides_its_build_system(const CommandLine *command) {
    FOR_EACH (step, command->steps) {
        if (step->tool != TOOL_OTHER)
            return false;
        FOR_EACH (word, step->words)
            if (name_is(NAME_SOURCE, *word))
                return false;
    }
    return true;
}

// Each comes before those below it.
static Strings folders_above(Strings paths) {
    Strings folders = {0};
    Map seen = {0};
    FOR_EACH (path, paths) {
        for (const char *up = path_parent(*path); !map_get(&seen, up); up = path_parent(up)) {
            map_set(&seen, up, &seen);
            VEC_PUSH(folders, up);
        }
    }
    strings_sort_unique(&folders);
    return folders;
}

static bool has_any_of(Strings paths, const Map *wanted) {
    FOR_EACH (path, paths)
        if (map_get(wanted, *path))
            return true;
    return false;
}

Strings up_to_date_beside(const CommandLine *command, const Changes *changes, Strings named,
                          Strings built) {
    Map is_built = {0};
    FOR_EACH (path, built)
        map_set(&is_built, *path, &is_built);
    Strings outputs = {0};
    if (has_any_of(named, &is_built))
        return outputs;
    if (!hides_its_build_system(command))
        return named_after_sources(command, changes);
    Strings folders = folders_above(built);
    const char *configured = NULL;
    FOR_EACH (folder, folders) {
        // The rules of a configured folder cover all below it.
        if (configured && path_is_within(*folder, configured))
            continue;
        if (generated_is_folder(*folder))
            configured = *folder;
        Steps steps = {0};
        VEC_PUSH(steps, (Step){.tool = TOOL_MAKE, .folder = *folder});
        Strings of_folder = outputs_of_steps(steps);
        if (has_any_of(of_folder, &is_built))
            strings_add_all(&outputs, of_folder);
    }
    return outputs;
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
    return named_after_sources(command, changes);
}

void up_to_date_remember(const char *key, Strings paths) {
    cache_put(cache_key(key), strings_join(paths, "\n"));
}
