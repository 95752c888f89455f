#include "commands/exec/presets.h"

#include "core/inventory/yaml_tree.h"
#include "os/file.h"
#include "os/process.h"
#include "read/compiles/build_names.h"

// Files may include each other in a circle, presets may inherit in one, and variables may refer to
// each other in one.
enum { MOST_PRESET_FILES = 64, MOST_PRESET_ANCESTORS = 256, MOST_MACROS_IN_A_VALUE = 256 };

typedef struct {
    const YamlNode *node;
    const char *file_folder;
} PresetNode;

typedef VEC(PresetNode) PresetNodes;

// What the macros of a preset stand for.
typedef struct {
    const char *source;
    PresetNodes lineage; // the preset and all that it inherits from, the weightiest first
} PresetScope;

static const char *preset_setting(PresetNodes lineage, const char *key) {
    FOR_EACH (preset, lineage)
        if (yaml_get_text(preset->node, key))
            return yaml_get_text(preset->node, key);
    return NULL;
}

// A cache variable is either its value, or an object with a type and a value.
static const char *preset_variable(PresetNodes lineage, const char *group, const char *name) {
    FOR_EACH (preset, lineage) {
        const YamlNode *variables = yaml_get(preset->node, group);
        const YamlNode *found = yaml_get(variables, name);
        if (found)
            return text_or(yaml_get_text(found, "value"), yaml_get_text(variables, name));
    }
    return NULL;
}

// `macro` lacks its closing brace. Returns NULL for one that is not known here.
static const char *preset_macro_value(const char *macro, const PresetScope *scope) {
    PresetNodes lineage = scope->lineage;
    const char *values[][2] = {
        {"${sourceDir", scope->source},
        {"${sourceParentDir", path_parent(scope->source)},
        {"${sourceDirName", path_name(scope->source)},
        {"${presetName", preset_setting(lineage, "name")},
        {"${generator", preset_setting(lineage, "generator")},
        {"${hostSystemName", system_kind() == SYSTEM_WINDOWS ? "Windows" : "Linux"},
        {"${fileDir", lineage.count ? lineage.items[0].file_folder : NULL},
        {"${pathListSep", env_list_separator()},
        {"${dollar", "$"},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (text_equal(macro, values[i][0]))
            return values[i][1];
    const char *name = text_or(text_after(macro, "$env{"), text_after(macro, "$penv{"));
    return name ? text_or(env_get(name), "") : NULL;
}

// Returns NULL when there is no text, or when it has a macro that is not known here.
static const char *preset_expand(const char *text, const PresetScope *scope) {
    Buffer result = {0};
    for (size_t macros = 0; text && macros < MOST_MACROS_IN_A_VALUE; macros++) {
        const char *start = strchr(text, '$');
        if (!start || !strchr(start, '}'))
            return text_format("%s%s", buffer_text(&result), text);
        buffer_add_bytes(&result, text, (size_t)(start - text));
        const char *macro = text_until(start, "}");
        text = start + strlen(macro) + 1;
        const char *name = text_after(macro, "$env{");
        const char *own = name ? preset_variable(scope->lineage, "environment", name) : NULL;
        const char *value = preset_macro_value(macro, scope);
        if (!value)
            return NULL;
        // The preset's own variables may hold macros in turn.
        if (own)
            text = text_format("%s%s", own, text);
        else
            buffer_add(&result, value);
    }
    return NULL;
}

static PresetNodes read_preset_files(const char *source) {
    Strings paths = {0};
    VEC_PUSH(paths, path_join(source, "CMakeUserPresets.json"));
    VEC_PUSH(paths, path_join(source, "CMakePresets.json"));
    PresetNodes files = {0};
    for (size_t next = 0; next < paths.count && next < MOST_PRESET_FILES; next++) {
        const char *path = paths.items[next];
        const char *text = file_text(path);
        if (!text)
            continue;
        // CMake itself reports a file that is not JSON.
        const char *ignored;
        PresetNode file = {json_text_read(path, text, &ignored), path_parent(path)};
        VEC_PUSH(files, file);
        PresetScope scope = {source, {.items = &file, .count = 1}};
        const YamlNode *included = json_list(file.node, "include");
        FOR_EACH (entry, included->entries) {
            const char *name = preset_expand(entry->value->text, &scope);
            if (name)
                strings_add_unique(&paths, path_from(file.file_folder, name));
        }
    }
    return files;
}

static PresetNode find_preset(PresetNodes files, const char *kind, const char *name) {
    FOR_EACH (file, files) {
        const YamlNode *presets = json_list(file->node, kind);
        FOR_EACH (entry, presets->entries)
            if (name && text_equal(yaml_get_text(entry->value, "name"), name))
                return (PresetNode){entry->value, file->file_folder};
    }
    return (PresetNode){0};
}

// A key that holds one text or a list of them.
static Strings preset_texts(const YamlNode *preset, const char *key) {
    Strings texts = {0};
    if (yaml_get_text(preset, key))
        VEC_PUSH(texts, yaml_get_text(preset, key));
    const YamlNode *list = json_list(preset, key);
    FOR_EACH (entry, list->entries)
        if (entry->value->kind == NODE_SCALAR)
            VEC_PUSH(texts, entry->value->text);
    return texts;
}

static PresetNodes preset_lineage(PresetNodes files, const char *kind, const char *name) {
    PresetNodes lineage = {0};
    Strings waiting = {0};
    VEC_PUSH(waiting, name);
    while (waiting.count && lineage.count < MOST_PRESET_ANCESTORS) {
        waiting.count--;
        PresetNode preset = find_preset(files, kind, waiting.items[waiting.count]);
        if (!preset.node)
            continue;
        VEC_PUSH(lineage, preset);
        Strings parents = preset_texts(preset.node, "inherits");
        for (size_t i = parents.count; i > 0; i--)
            VEC_PUSH(waiting, parents.items[i - 1]);
    }
    return lineage;
}

static Preset read_configure_preset(PresetNodes files, const char *source, const char *name) {
    PresetScope scope = {source, preset_lineage(files, "configurePresets", name)};
    PresetNodes lineage = scope.lineage;
    const char *compiler =
        text_or(preset_variable(lineage, "cacheVariables", "CMAKE_CUDA_COMPILER"),
                preset_variable(lineage, "environment", "CUDACXX"));
    Preset preset = {.cuda_compiler = preset_expand(compiler, &scope)};
    preset.sets_architectures =
        preset_variable(lineage, "cacheVariables", "CMAKE_CUDA_ARCHITECTURES") ||
        preset_variable(lineage, "environment", "CUDAARCHS");
    const char *folder = preset_expand(preset_setting(lineage, "binaryDir"), &scope);
    if (folder)
        preset.folder = path_from(source, folder);
    return preset;
}

Preset preset_for_configuring(const char *source, const char *name) {
    return read_configure_preset(read_preset_files(source), source, name);
}

Preset preset_for_building(const char *source, const char *name) {
    PresetNodes files = read_preset_files(source);
    PresetNodes lineage = preset_lineage(files, "buildPresets", name);
    Preset preset =
        read_configure_preset(files, source, preset_setting(lineage, "configurePreset"));
    preset.configuration = preset_setting(lineage, "configuration");
    FOR_EACH (ancestor, lineage)
        if (!preset.goals.count)
            preset.goals = preset_texts(ancestor->node, "targets");
    return preset;
}

// A workflow's first step is the one that configures.
Preset preset_for_workflow(const char *source, const char *name) {
    PresetNodes files = read_preset_files(source);
    const YamlNode *steps = json_list(find_preset(files, "workflowPresets", name).node, "steps");
    if (!steps->entries.count)
        return (Preset){0};
    const char *first = yaml_get_text(steps->entries.items[0].value, "name");
    return read_configure_preset(files, source, first);
}
