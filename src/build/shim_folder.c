#include "build/shim_folder.h"

#include "os/file.h"
#include "os/folder.h"
#include "os/process.h"
#include "probe/cache.h"
#include "probe/stand_in.h"

#include <inttypes.h>

enum { LARGEST_PROGRAM = 256 << 20 };
// The scripts' dates lie between 2001 and 2017, in seconds since 1970.
enum { EARLIEST_DATE = 1000000000, DATE_RANGE = 500000000 };
// The fields of the plan file.
enum { FIELD_NVCC, FIELD_ROOT, FIELD_TARGETS, FIELD_GPUS, FIELD_COUNT };

const char *shim_toolkit_nvcc(const char *folder) {
    return path_join(path_join(folder, "bin"), program_file_name("nvcc"));
}

const char *shim_path_folder(const Shim *shim) {
    return path_join(shim->folder, "gpuarch-path");
}

const char *shim_plan_file(const Shim *shim) {
    return stand_in_plan_file(shim->folder);
}

bool shim_is_in(const char *program_folder) {
    return strstr(program_folder, "/force/") &&
           path_exists(stand_in_plan_file(path_join(program_folder, "..")));
}

bool shim_load(const char *folder, Shim *shim) {
    *shim = (Shim){.folder = folder};
    Strings fields = stand_in_fields(folder);
    if (fields.count != FIELD_COUNT)
        return false;
    shim->nvcc = fields.items[FIELD_NVCC];
    shim->root = fields.items[FIELD_ROOT];
    shim->plan.targets = targets_from_text(fields.items[FIELD_TARGETS]);
    shim->plan.gpus = targets_from_text(fields.items[FIELD_GPUS]);
    return shim->plan.targets.count > 0;
}

const char *shim_real_nvcc(const char *path) {
    Shim shim;
    if (shim_load(path_parent(path_parent(path)), &shim))
        return shim.nvcc;
    return path;
}

static Buffer plan_file_contents(const Shim *shim) {
    const char *fields[FIELD_COUNT] = {
        [FIELD_NVCC] = shim->nvcc,
        [FIELD_ROOT] = shim->root,
        [FIELD_TARGETS] = targets_text(shim->plan.targets),
        [FIELD_GPUS] = targets_text(shim->plan.gpus),
    };
    Buffer contents = {0};
    for (size_t i = 0; i < FIELD_COUNT; i++)
        buffer_add_bytes(&contents, fields[i], strlen(fields[i]) + 1);
    return contents;
}

static bool link_entries(const char *from, const char *to, const char *except) {
    Strings names = {0};
    folder_list(from, &names);
    if (!folder_create(to))
        return false;
    FOR_EACH (name, names) {
        if (text_equal(*name, except))
            continue;
        bool linked = link_create(path_join(from, *name), path_join(to, *name));
        if (!linked && os_error().kind != OS_ERROR_EXISTS)
            return false;
    }
    return true;
}

static bool link_toolkit(const Shim *shim) {
    if (!link_entries(shim->root, shim->folder, "bin"))
        return false;
    return link_entries(path_join(shim->root, "bin"), path_join(shim->folder, "bin"), "nvcc");
}

// ccache knows a compiler by its size and date. So the script's date changes with the plan, and
// whenever the real compiler is replaced.
static int64_t script_date(const Shim *shim, const Buffer *plan) {
    const char *stamp = file_stamp(shim_toolkit_nvcc(shim->root));
    uint64_t hash = bytes_hash(plan->data, plan->size) ^ bytes_hash(stamp, strlen(stamp));
    return EARLIEST_DATE + (int64_t)(hash % DATE_RANGE);
}

static bool write_script(const Shim *shim, const char *path, int64_t date) {
    Buffer script = {0};
    buffer_printf(&script, "#!/bin/sh\nexec %s " SHIM_COMMAND " %s \"$@\"\n",
                  text_shell_quoted(path_join(shim->folder, "gpuarch")),
                  text_shell_quoted(shim->folder));
    if (!folder_create(path_parent(path)) || !file_replace(path, &script, FILE_PROGRAM))
        return false;
    return path_set_date(path, date) && path_is_program(path);
}

// The copy outlives this program, which pip may be running from a temporary environment.
static bool copy_own_program(const Shim *shim) {
    Buffer program = {0};
    if (!file_read(process_own_path(), LARGEST_PROGRAM, &program))
        return false;
    return file_replace(path_join(shim->folder, "gpuarch"), &program, FILE_PROGRAM);
}

static bool fill_folder(const Shim *shim, const Buffer *plan) {
    if (!link_toolkit(shim) || !copy_own_program(shim))
        return false;
    if (!file_replace(shim_plan_file(shim), plan, FILE_DISPOSABLE))
        return false;
    int64_t date = script_date(shim, plan);
    return write_script(shim, shim_toolkit_nvcc(shim->folder), date) &&
           write_script(shim, path_join(shim_path_folder(shim), "nvcc"), date);
}

static void report_no_folder(const char *where, const char *cause, Diagnostics *diags) {
    diag_error(diags, STATUS_MACHINE, "no-cache-folder",
               "--force cannot put its stand-in nvcc into %s: %s", where, cause)
        ->fix = "set GPUARCH_CACHE_DIR to a folder that can be written, and whose programs may run";
}

bool shim_create(Shim *shim, Diagnostics *diags) {
    const char *cache = cache_folder();
    if (!cache) {
        report_no_folder("a home folder", "there is none", diags);
        return false;
    }
    Buffer plan = plan_file_contents(shim);
    shim->folder = text_format("%s/force/%016" PRIx64, cache, bytes_hash(plan.data, plan.size));
    if (fill_folder(shim, &plan))
        return true;
    report_no_folder(cache, os_error_text(), diags);
    return false;
}
