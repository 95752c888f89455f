#include "build/shim_folder.h"

#include "os/file.h"
#include "probe/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define PLAN_FILE "gpuarch-plan"

enum { LARGEST_PROGRAM = 256 << 20 };
enum { NVCC, ROOT, TARGETS, GPUS, FIELD_COUNT };

const char *shim_nvcc(const Shim *shim) {
    return path_join(shim->folder, "bin/nvcc");
}
const char *shim_path_folder(const Shim *shim) {
    return path_join(shim->folder, "gpuarch-path");
}
const char *shim_plan_file(const Shim *shim) {
    return path_join(shim->folder, PLAN_FILE);
}

bool shim_is_in(const char *program_folder) {
    return path_exists(path_join(program_folder, "../" PLAN_FILE));
}

// The fields end with NUL, the one byte that a path cannot hold.
bool shim_load(const char *folder, Shim *shim) {
    Buffer contents = {0};
    Strings fields = {0};
    *shim = (Shim){.folder = folder};
    file_read(shim_plan_file(shim), 1 << 20, &contents);
    for (size_t at = 0; at < contents.size; at += strlen(contents.data + at) + 1)
        VEC_PUSH(fields, contents.data + at);
    if (fields.count != FIELD_COUNT)
        return false;
    shim->nvcc = fields.items[NVCC];
    shim->root = fields.items[ROOT];
    shim->plan = (ForcePlan){targets_from_text(fields.items[TARGETS]),
                             targets_from_text(fields.items[GPUS])};
    return shim->plan.targets.count > 0;
}

const char *shim_real_nvcc(const char *path) {
    Shim shim;
    return shim_load(path_parent(path_parent(path)), &shim) ? shim.nvcc : path;
}

static bool link_entries(const char *from, const char *to, const char *except) {
    Strings names = {0};
    folder_list(from, &names);
    bool ok = folder_create(to);
    FOR_EACH (name, names)
        if (ok && !text_equal(*name, except))
            ok = symlink(path_join(from, *name), path_join(to, *name)) == 0 || errno == EEXIST;
    return ok;
}

// ccache knows a compiler by its size and date, so each plan's script gets a date of its own.
static bool write_script(const Shim *shim, const char *path, uint64_t hash) {
    Buffer script = {0};
    buffer_printf(&script, "#!/bin/sh\nexec %s " SHIM_COMMAND " %s \"$@\"\n",
                  text_shell_quoted(path_join(shim->folder, "gpuarch")),
                  text_shell_quoted(shim->folder));
    struct timespec date = {.tv_sec = (time_t)(1000000000 + hash % 500000000)};
    return folder_create(path_parent(path)) && file_replace(path, &script, FILE_PROGRAM) &&
           utimensat(AT_FDCWD, path, (struct timespec[]){date, date}, 0) == 0 &&
           access(path, X_OK) == 0;
}

// The copy outlives this program, which pip may be running from a temporary environment.
static bool copy_self(const Shim *shim) {
    Buffer program = {0};
    return file_read("/proc/self/exe", LARGEST_PROGRAM, &program) &&
           file_replace(path_join(shim->folder, "gpuarch"), &program, FILE_PROGRAM);
}

bool shim_create(Shim *shim, Diagnostics *diags) {
    const char *fields[FIELD_COUNT] = {shim->nvcc, shim->root, targets_text(shim->plan.targets),
                                       targets_text(shim->plan.gpus)};
    Buffer plan = {0};
    for (size_t i = 0; i < FIELD_COUNT; i++)
        buffer_add_bytes(&plan, fields[i], strlen(fields[i]) + 1);
    // The script's date stands in for the real compiler's, so a replaced one must change it too.
    const char *stamp = file_stamp(path_join(shim->root, "bin/nvcc"));
    uint64_t hash = bytes_hash(plan.data, plan.size),
             dated = hash ^ bytes_hash(stamp, strlen(stamp));
    errno = ENOENT;
    if (cache_folder()) {
        shim->folder = text_format("%s/force/%016" PRIx64, cache_folder(), hash);
        if (link_entries(shim->root, shim->folder, "bin") &&
            link_entries(path_join(shim->root, "bin"), path_join(shim->folder, "bin"), "nvcc") &&
            copy_self(shim) && file_replace(shim_plan_file(shim), &plan, FILE_DISPOSABLE) &&
            write_script(shim, shim_nvcc(shim), dated) &&
            write_script(shim, path_join(shim_path_folder(shim), "nvcc"), dated))
            return true;
    }
    diag_error(diags, STATUS_MACHINE, "no-cache-folder",
               "--force cannot put its stand-in nvcc into %s: %s",
               cache_folder() ? cache_folder() : "a home folder", strerror(errno))
        ->fix = "set GPUARCH_CACHE_DIR to a folder that can be written, and whose programs may run";
    return false;
}
