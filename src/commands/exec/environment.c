#include "commands/exec/environment.h"

#include "core/inventory/inventory_write.h"
#include "core/probe/system.h"
#include "core/request/build_environment.h"
#include "os/file.h"

#include <inttypes.h>

void environment_export(Assignments assignments, Diagnostics *diags) {
    FOR_EACH (variable, assignments) {
        const char *inherited = env_get(variable->name);
        if (inherited && !text_equal(inherited, variable->value))
            diag_add(diags, "replaced", "replaced the inherited %s='%s' with '%s'", variable->name,
                     text_excerpt(inherited), variable->value);
        env_set(variable->name, variable->value);
    }
}

// A fleet that is only this machine's GPUs is found again, and so is passed on only for its policy.
void environment_pass_request_on(const Request *request) {
    Settings settings = policy_settings(&request->policy);
    if (!cache_folder() || (request->origin.source == FLEET_FROM_VISIBLE && !settings.count))
        return;
    Buffer inventory = {0};
    inventory_write(request->unexpanded, &(Aliases){0}, &inventory);
    if (settings.count)
        buffer_add(&inventory, "policy:\n");
    FOR_EACH (setting, settings)
        buffer_printf(&inventory, "  %s: %s\n", setting->key, yaml_block_text(setting->value));
    const char *name =
        text_format("%016" PRIx64 ".yaml", bytes_hash(inventory.data, inventory.size));
    const char *path = path_join(path_join(cache_folder(), "fleets"), name);
    if (folder_create(path_parent(path)) && file_replace(path, &inventory, FILE_DISPOSABLE))
        env_set(EXEC_INVENTORY_VARIABLE, path);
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
    environment_export(variables_of_chosen_toolkit(toolkit), diags);
    put_on_path(path_join(toolkit_folder_for_path(toolkit), program_file_name("nvcc")));
}

void environment_choose_stand_in(const char *folder, const char *nvcc) {
    Assignments assignments = toolkit_variables(TOOLKIT_IS_FORCED, folder, nvcc);
    FOR_EACH (variable, assignments)
        env_set(variable->name, variable->value);
}
