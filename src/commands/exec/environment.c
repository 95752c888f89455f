#include "commands/exec/environment.h"

#include "base/embedded.h"
#include "core/inventory/inventory_write.h"
#include "core/probe/system.h"
#include "os/file.h"

#include <inttypes.h>

typedef enum { COLUMN_NAME, COLUMN_HOLDS, COLUMN_CHOSEN, COLUMN_FORCED, COLUMN_READERS } Column;

void environment_export(Assignments assignments, Diagnostics *diags) {
    FOR_EACH (variable, assignments) {
        const char *inherited = env_get(variable->name);
        if (inherited && !text_equal(inherited, variable->value))
            diag_add(diags, "replaced", "replaced the inherited %s='%s' with '%s'", variable->name,
                     text_excerpt(inherited), variable->value);
        env_set(variable->name, variable->value);
    }
}

void environment_pass_fleet_on(Fleet fleet) {
    if (!cache_folder())
        return;
    Buffer inventory = {0};
    inventory_write(fleet, &(Aliases){0}, &inventory);
    const char *name =
        text_format("%016" PRIx64 ".yaml", bytes_hash(inventory.data, inventory.size));
    const char *path = path_join(path_join(cache_folder(), "fleets"), name);
    if (folder_create(path_parent(path)) && file_replace(path, &inventory, FILE_DISPOSABLE))
        env_set(EXEC_INVENTORY_VARIABLE, path);
}

// A launcher such as ccache may stand before the program, and options after it. Both stay, and so
// does a choice of clang, which takes its toolkit from CUDA_PATH.
static const char *with_program(const char *inherited, const char *nvcc) {
    if (!inherited)
        return nvcc;
    Strings words = text_words(inherited, " ");
    if (path_exists(inherited) || !words.count) {
        words.count = 0;
        VEC_PUSH(words, inherited);
    }
    if (strstr(path_name(words.items[0]), "clang"))
        return inherited;
    size_t program = 0;
    while (program < words.count && !strstr(path_name(words.items[program]), "nvcc"))
        program++;
    if (program == words.count)
        program = 0;
    words.items[program] = nvcc;
    return strings_join(words, " ");
}

static Assignments toolkit_assignments(Column when, const char *folder, const char *nvcc) {
    Assignments assignments = {0};
    Rows rows = embedded_table("data/toolkit-variables.tsv", COLUMN_READERS + 1);
    FOR_EACH (row, rows) {
        Assignment assignment = {.name = row->items[COLUMN_NAME], .value = folder};
        const char *inherited = env_get(assignment.name);
        if (text_equal(row->items[COLUMN_HOLDS], "program"))
            assignment.value = with_program(inherited, nvcc);
        const char *rule = row->items[when];
        if (text_equal(rule, "always") || (text_equal(rule, "if-set") && inherited))
            VEC_PUSH(assignments, assignment);
    }
    return assignments;
}

static Strings variables_holding(const char *kind) {
    Strings names = {0};
    Rows rows = embedded_table("data/toolkit-variables.tsv", COLUMN_READERS + 1);
    FOR_EACH (row, rows) {
        // Those that --force leaves alone lead to the libraries, and not to the compiler.
        bool leads_to_nvcc = !text_equal(row->items[COLUMN_FORCED], "-");
        if (leads_to_nvcc && text_equal(row->items[COLUMN_HOLDS], kind))
            VEC_PUSH(names, row->items[COLUMN_NAME]);
    }
    return names;
}

Strings environment_program_variables(void) {
    return variables_holding("program");
}

Strings environment_folder_variables(void) {
    return variables_holding("folder");
}

// The folder may hold a Python or a C++ compiler too, as conda's does. So it goes no further to
// the front than it must.
static void put_on_path(const char *nvcc) {
    const char *found = path_find_program("nvcc");
    if (found && path_same_file(found, nvcc))
        return;
    Strings inherited = env_list("PATH");
    Strings folders = {0};
    size_t next = 0;
    for (; next < inherited.count; next++) {
        if (path_is_program(path_join(inherited.items[next], program_file_name("nvcc"))))
            break;
        VEC_PUSH(folders, inherited.items[next]);
    }
    VEC_PUSH(folders, path_parent(nvcc));
    for (; next < inherited.count; next++)
        VEC_PUSH(folders, inherited.items[next]);
    env_set("PATH", strings_join(folders, env_list_separator()));
}

void environment_choose_toolkit(const Toolkit *toolkit, Diagnostics *diags) {
    const char *nvcc = path_absolute(toolkit->nvcc);
    environment_export(toolkit_assignments(COLUMN_CHOSEN, toolkit->root, nvcc), diags);
    const char *cudacxx = text_or(env_get("CUDACXX"), "");
    if (toolkit->clang && !strstr(cudacxx, path_name(toolkit->clang)))
        env_set("CUDACXX", toolkit->clang);
    // A wrapper of another name would not answer to "nvcc".
    if (!text_equal(path_name(nvcc), program_file_name("nvcc")))
        nvcc = path_join(path_join(toolkit->root, "bin"), program_file_name("nvcc"));
    put_on_path(nvcc);
}

void environment_choose_stand_in(const char *folder, const char *nvcc) {
    Assignments assignments = toolkit_assignments(COLUMN_FORCED, folder, nvcc);
    FOR_EACH (variable, assignments)
        env_set(variable->name, variable->value);
}
