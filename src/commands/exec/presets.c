#include "commands/exec/presets.h"

#include "core/inventory/yaml_tree.h"
#include "os/file.h"
#include "read/compiles/build_names.h"

// Files may include each other in a circle, and presets may inherit in one.
enum { MOST_FILES = 64, MOST_ANCESTORS = 256 };

typedef VEC(const YamlNode *) Nodes;

static Nodes read_files(const char *source) {
    Strings paths = {0};
    VEC_PUSH(paths, path_join(source, "CMakeUserPresets.json"));
    VEC_PUSH(paths, path_join(source, "CMakePresets.json"));
    Nodes files = {0};
    for (size_t next = 0; next < paths.count && next < MOST_FILES; next++) {
        const char *path = paths.items[next];
        const char *text = file_text(path);
        if (!text)
            continue;
        // CMake itself reports a file that is not JSON.
        const char *ignored;
        const YamlNode *file = json_text_read(path, text, &ignored);
        VEC_PUSH(files, file);
        const YamlNode *included = json_list(file, "include");
        FOR_EACH (entry, included->entries)
            if (entry->value->kind == NODE_SCALAR)
                strings_add_unique(&paths, path_from(path_parent(path), entry->value->text));
    }
    return files;
}

static const YamlNode *find_preset(Nodes files, const char *kind, const char *name) {
    FOR_EACH (file, files) {
        const YamlNode *presets = json_list(*file, kind);
        FOR_EACH (entry, presets->entries)
            if (name && text_equal(yaml_get_text(entry->value, "name"), name))
                return entry->value;
    }
    return NULL;
}

// The preset and all that it inherits from, in the order in which their settings count.
static Nodes lineage_of(Nodes files, const char *kind, const char *name) {
    Nodes lineage = {0};
    Strings waiting = {0};
    VEC_PUSH(waiting, name);
    while (waiting.count && lineage.count < MOST_ANCESTORS) {
        waiting.count--;
        const YamlNode *preset = find_preset(files, kind, waiting.items[waiting.count]);
        if (!preset)
            continue;
        VEC_PUSH(lineage, preset);
        VEC_PUSH(waiting, yaml_get_text(preset, "inherits"));
        const YamlNode *parents = json_list(preset, "inherits");
        for (size_t i = parents->entries.count; i > 0; i--)
            VEC_PUSH(waiting, parents->entries.items[i - 1].value->text);
    }
    return lineage;
}

static const char *setting(Nodes lineage, const char *key) {
    FOR_EACH (preset, lineage)
        if (yaml_get_text(*preset, key))
            return yaml_get_text(*preset, key);
    return NULL;
}

// A cache variable is either its value, or an object with a type and a value.
static const char *variable(Nodes lineage, const char *group, const char *name) {
    FOR_EACH (preset, lineage) {
        const YamlNode *variables = yaml_get(*preset, group);
        const YamlNode *found = yaml_get(variables, name);
        if (found)
            return text_or(yaml_get_text(found, "value"), yaml_get_text(variables, name));
    }
    return NULL;
}

// `macro` lacks its closing brace. Returns NULL for one that is not known here.
static const char *macro_value(const char *macro, const char *source, Nodes lineage) {
    if (text_equal(macro, "${sourceDir"))
        return source;
    if (text_equal(macro, "${sourceParentDir"))
        return path_parent(source);
    if (text_equal(macro, "${sourceDirName"))
        return path_name(source);
    if (text_equal(macro, "${presetName"))
        return setting(lineage, "name");
    if (text_equal(macro, "${generator"))
        return setting(lineage, "generator");
    const char *name = text_after(macro, "$env{");
    if (name && variable(lineage, "environment", name))
        return variable(lineage, "environment", name);
    name = text_or(name, text_after(macro, "$penv{"));
    if (name)
        return text_or(env_get(name), "");
    return NULL;
}

// Returns NULL when there is no text, or when it has a macro that is not known here.
static const char *expand(const char *text, const char *source, Nodes lineage) {
    if (!text)
        return NULL;
    Buffer result = {0};
    for (const char *c = text; *c; c++) {
        if (*c != '$' || !strchr(c, '}')) {
            buffer_add_char(&result, *c);
            continue;
        }
        const char *macro = text_until(c, "}");
        const char *value = macro_value(macro, source, lineage);
        if (!value)
            return NULL;
        buffer_add(&result, value);
        c += strlen(macro);
    }
    return buffer_text(&result);
}

static Preset read_configure_preset(Nodes files, const char *source, const char *name) {
    Nodes lineage = lineage_of(files, "configurePresets", name);
    const char *compiler = text_or(variable(lineage, "cacheVariables", "CMAKE_CUDA_COMPILER"),
                                   variable(lineage, "environment", "CUDACXX"));
    Preset preset = {.cuda_compiler = expand(compiler, source, lineage)};
    const char *folder = expand(setting(lineage, "binaryDir"), source, lineage);
    if (folder)
        preset.folder = path_from(source, folder);
    return preset;
}

Preset preset_for_configuring(const char *source, const char *name) {
    return read_configure_preset(read_files(source), source, name);
}

Preset preset_for_building(const char *source, const char *name) {
    Nodes files = read_files(source);
    Nodes lineage = lineage_of(files, "buildPresets", name);
    return read_configure_preset(files, source, setting(lineage, "configurePreset"));
}

// A workflow's first step is the one that configures.
Preset preset_for_workflow(const char *source, const char *name) {
    Nodes files = read_files(source);
    const YamlNode *steps = json_list(find_preset(files, "workflowPresets", name), "steps");
    if (!steps->entries.count)
        return (Preset){0};
    const char *first = yaml_get_text(steps->entries.items[0].value, "name");
    return read_configure_preset(files, source, first);
}
