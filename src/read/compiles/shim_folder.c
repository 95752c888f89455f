#include "read/compiles/shim_folder.h"

#include "core/probe/system.h"
#include "core/probe/toolkit/nvcc_find.h"
#include "os/file.h"
#include "os/folder.h"
#include "os/process.h"

#include <inttypes.h>

enum { LARGEST_PROGRAM = 256 << 20 };
// The scripts' dates lie between 2001 and 2017, in seconds since 1970.
enum { EARLIEST_DATE = 1000000000, DATE_RANGE = 500000000 };
// The fields of the plan file.
enum { FIELD_NVCC, FIELD_ROOT, FIELD_TARGETS, FIELD_GPUS, FIELD_RULE, FIELD_TOOLKIT, FIELD_COUNT };

static const char *const RULE_NAMES[] = {
    [FORCE_RULE_REPLACE] = "replace",
    [FORCE_RULE_NARROW] = "narrow",
};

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
    // The stand-ins of release 0.1 end before the rule.
    if (fields.count != FIELD_COUNT && fields.count != FIELD_RULE)
        return false;
    shim->nvcc = fields.items[FIELD_NVCC];
    shim->root = fields.items[FIELD_ROOT];
    shim->plan.targets = targets_from_text(fields.items[FIELD_TARGETS]);
    shim->plan.gpus = targets_from_text(fields.items[FIELD_GPUS]);
    if (fields.count == FIELD_COUNT) {
        if (text_equal(fields.items[FIELD_RULE], RULE_NAMES[FORCE_RULE_NARROW]))
            shim->plan.rule = FORCE_RULE_NARROW;
        shim->plan.toolkit = version_of(fields.items[FIELD_TOOLKIT]);
    }
    return shim->plan.targets.count > 0;
}

static const char *replace_all(const char *text, const char *old, const char *replacement) {
    Buffer result = {0};
    for (const char *found = strstr(text, old); found; found = strstr(text, old)) {
        buffer_add_bytes(&result, text, (size_t)(found - text));
        buffer_add(&result, replacement);
        text = found + strlen(old);
    }
    buffer_add(&result, text);
    return buffer_text(&result);
}

const char *shim_unmask(const Shim *shim, const char *text) {
    text = replace_all(text, shim_path_folder(shim), path_join(shim->root, "bin"));
    return replace_all(text, shim->folder, shim->root);
}

bool shim_load_for_nvcc(const char *path, Shim *shim) {
    return shim_load(path_parent(path_parent(path)), shim);
}

static Buffer plan_file_contents(const Shim *shim) {
    const char *fields[FIELD_COUNT] = {
        [FIELD_NVCC] = shim->nvcc,
        [FIELD_ROOT] = shim->root,
        [FIELD_TARGETS] = targets_text(shim->plan.targets),
        [FIELD_GPUS] = targets_text(shim->plan.gpus),
        [FIELD_RULE] = RULE_NAMES[shim->plan.rule],
        [FIELD_TOOLKIT] = version_text(shim->plan.toolkit),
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

static bool write_copy(const char *path, const Buffer *program, int64_t date) {
    return folder_create(path_parent(path)) && file_replace(path, program, FILE_PROGRAM) &&
           path_set_date(path, date);
}

// A batch file would split nvcc's options at each "=", so the stand-in is a copy of this program.
static bool fill_folder_on_windows(const Shim *shim, const Buffer *plan, const Buffer *program) {
    int64_t date = script_date(shim, plan);
    const char *on_path = path_join(shim_path_folder(shim), program_file_name("nvcc"));
    return write_copy(shim_toolkit_nvcc(shim->folder), program, date) &&
           write_copy(on_path, program, date) &&
           file_replace(shim_plan_file(shim), plan, FILE_DISPOSABLE);
}

Strings shim_arguments(Strings words) {
    if (system_kind() != SYSTEM_WINDOWS)
        return words;
    const char *own = process_own_path();
    if (!text_equal_nocase(path_name(own), program_file_name("nvcc")))
        return words;
    Strings all = {0};
    VEC_PUSH(all, SHIM_COMMAND);
    VEC_PUSH(all, path_parent(path_parent(own)));
    strings_add_all(&all, words);
    return all;
}

const char *shim_toolkit_folder(const Shim *shim) {
    if (system_kind() == SYSTEM_WINDOWS)
        return shim->root;
    return shim->folder;
}

static bool fill_folder(const Shim *shim, const Buffer *plan, const Buffer *program) {
    if (system_kind() == SYSTEM_WINDOWS)
        return fill_folder_on_windows(shim, plan, program);
    if (!link_toolkit(shim) || !file_replace(shim_plan_file(shim), plan, FILE_DISPOSABLE))
        return false;
    // The copy outlives this program, which pip may be running from a temporary environment.
    if (!file_replace(path_join(shim->folder, "gpuarch"), program, FILE_PROGRAM))
        return false;
    int64_t date = script_date(shim, plan);
    return write_script(shim, shim_toolkit_nvcc(shim->folder), date) &&
           write_script(shim, path_join(shim_path_folder(shim), "nvcc"), date);
}

// The name is padded to the length of the real toolkit's, so that a linked file has room for that.
static const char *choose_folder(const char *cache, const Shim *shim, const Buffer *plan) {
    Buffer folder = {0};
    buffer_printf(&folder, "%s/force/%016" PRIx64, cache, bytes_hash(plan->data, plan->size));
    while (folder.size < strlen(shim->root))
        buffer_add_char(&folder, '_');
    return buffer_text(&folder);
}

void shim_report_unwritable(const Shim *shim, Diagnostics *diags) {
    OsError error = os_error();
    const char *cause = error.text;
    if (error.kind == OS_ERROR_DENIED && path_exists(path_parent(shim->folder)))
        cause = text_format("%s; another user has made it, or programs may not run there", cause);
    diag_add(diags, "no-cache-folder", "--force cannot put its stand-in nvcc into %s: %s",
             shim->folder, cause)
        ->fix = "set GPUARCH_CACHE_DIR to a folder of your own, whose programs may run";
}

static bool is_usable_cache(const char *cache, Diagnostics *diags) {
    if (!cache) {
        diag_add(diags, "no-cache-folder",
                 "--force has no place for its stand-in nvcc, since there is no home folder")
            ->fix = "set GPUARCH_CACHE_DIR to a folder of your own, whose programs may run";
        return false;
    }
    if (strstr(cache, env_list_separator())) {
        diag_add(diags, "no-cache-folder",
                 "--force cannot put %s on PATH, since '%s' separates the folders there", cache,
                 env_list_separator())
            ->fix = "set GPUARCH_CACHE_DIR to a folder without that character";
        return false;
    }
    return true;
}

bool shim_create(Shim *shim, Diagnostics *diags) {
    const char *cache = cache_folder();
    if (!is_usable_cache(cache, diags))
        return false;
    Buffer program = {0};
    if (!file_read(process_own_path(), LARGEST_PROGRAM, &program)) {
        diag_add(diags, "no-own-program",
                 "--force needs a copy of gpuarch, but cannot read it at %s: %s",
                 process_own_path(), os_error_text())
            ->fix = "mount /proc, and make the program readable";
        return false;
    }
    Buffer plan = plan_file_contents(shim);
    shim->folder = choose_folder(cache, shim, &plan);
    if (fill_folder(shim, &plan, &program))
        return true;
    shim_report_unwritable(shim, diags);
    return false;
}
