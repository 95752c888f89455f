#include "commands/exec/force/folder.h"

#include "core/probe/system.h"
#include "core/probe/toolkit/nvcc_find.h"
#include "core/request/build_environment.h"
#include "os/file.h"
#include "os/folder.h"
#include "os/process.h"

#include <inttypes.h>

enum { LARGEST_OWN_PROGRAM = 256 << 20 };
// The scripts' dates lie between 2001 and 2017, in seconds since 1970.
enum { EARLIEST_DATE = 1000000000, DATE_RANGE = 500000000 };

const char *stand_in_path_folder(const StandIn *stand_in) {
    return path_join(stand_in->folder, "gpuarch-path");
}

bool stand_in_is_in(const char *program_folder) {
    return strstr(program_folder, "/force/") &&
           path_exists(stand_in_plan_file(path_join(program_folder, "..")));
}

static const char *with_folder_replaced(const char *text, const char *old,
                                        const char *replacement) {
    Buffer result = {0};
    for (const char *found = strstr(text, old); found; found = strstr(text, old)) {
        buffer_add_bytes(&result, text, (size_t)(found - text));
        buffer_add(&result, replacement);
        text = found + strlen(old);
    }
    buffer_add(&result, text);
    return buffer_text(&result);
}

const char *stand_in_unmask(const StandIn *stand_in, const char *text) {
    text = with_folder_replaced(text, stand_in_path_folder(stand_in),
                                path_join(stand_in->root, "bin"));
    return with_folder_replaced(text, stand_in->folder, stand_in->root);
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

// ccache knows a compiler by its size and date. So the script's date changes with the plan, and
// whenever the real compiler is replaced.
static int64_t script_date(const StandIn *stand_in, const Buffer *record) {
    const char *stamp = file_stamp(nvcc_under(stand_in->root));
    uint64_t hash = bytes_hash(record->data, record->size) ^ bytes_hash(stamp, strlen(stamp));
    return EARLIEST_DATE + (int64_t)(hash % DATE_RANGE);
}

Strings stand_in_arguments(Strings words) {
    if (system_kind() != SYSTEM_WINDOWS)
        return words;
    const char *own = process_own_path();
    if (!text_equal_nocase(path_name(own), program_file_name("nvcc")))
        return words;
    Strings all = {0};
    VEC_PUSH(all, STAND_IN_COMMAND);
    VEC_PUSH(all, path_parent(path_parent(own)));
    strings_add_all(&all, words);
    return all;
}

const char *stand_in_toolkit_folder(const StandIn *stand_in) {
    if (system_kind() == SYSTEM_WINDOWS || env_get(REAL_HOME_VARIABLE))
        return stand_in->root;
    return stand_in->folder;
}

static bool write_stand_in_nvcc(const char *path, const Buffer *contents, int64_t date) {
    return folder_create(path_parent(path)) && file_replace(path, contents, FILE_PROGRAM) &&
           path_set_date(path, date) && path_is_program(path);
}

static bool fill_stand_in_folder(const StandIn *stand_in, const Buffer *record,
                                 const Buffer *program) {
    const char *folder = stand_in->folder;
    // A batch file would split nvcc's options at each "=", so there nvcc is a copy of this program.
    const Buffer *nvcc = program;
    Buffer script = {0};
    if (system_kind() != SYSTEM_WINDOWS) {
        // The copy outlives this program, which pip may be running from a temporary environment.
        const char *copy = path_join(folder, "gpuarch");
        if (!link_entries(stand_in->root, folder, "bin") ||
            !link_entries(path_join(stand_in->root, "bin"), path_join(folder, "bin"), "nvcc") ||
            !file_replace(copy, program, FILE_PROGRAM))
            return false;
        buffer_printf(&script, "#!/bin/sh\nexec %s " STAND_IN_COMMAND " %s \"$@\"\n",
                      text_shell_quoted(copy), text_shell_quoted(folder));
        nvcc = &script;
    }
    int64_t date = script_date(stand_in, record);
    const char *on_path = path_join(stand_in_path_folder(stand_in), program_file_name("nvcc"));
    return folder_create(folder) &&
           file_replace(stand_in_plan_file(folder), record, FILE_DISPOSABLE) &&
           write_stand_in_nvcc(nvcc_under(folder), nvcc, date) &&
           write_stand_in_nvcc(on_path, nvcc, date);
}

// The name is padded to the length of the real toolkit's, so that a linked file has room for that.
static const char *choose_stand_in_folder(const char *cache, const StandIn *stand_in,
                                          const Buffer *record) {
    Buffer folder = {0};
    buffer_printf(&folder, "%s/force/%016" PRIx64, cache, bytes_hash(record->data, record->size));
    while (folder.size < strlen(stand_in->root))
        buffer_add_char(&folder, '_');
    return buffer_text(&folder);
}

void stand_in_report_unwritable(const StandIn *stand_in, Diagnostics *diags) {
    OsError error = os_error();
    const char *cause = error.text;
    if (error.kind == OS_ERROR_DENIED && path_exists(path_parent(stand_in->folder)))
        cause = text_format("%s; another user has made it, or programs may not run there", cause);
    diag_add(diags, "no-cache-folder", "--force cannot put its stand-in nvcc into %s: %s",
             stand_in->folder, cause)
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

bool stand_in_create(StandIn *stand_in, Diagnostics *diags) {
    const char *cache = cache_folder();
    if (!is_usable_cache(cache, diags))
        return false;
    Buffer program = {0};
    if (!file_read(process_own_path(), LARGEST_OWN_PROGRAM, &program)) {
        diag_add(diags, "no-own-program",
                 "--force needs a copy of gpuarch, but cannot read it at %s: %s",
                 process_own_path(), os_error_text())
            ->fix = "mount /proc, and make the program readable";
        return false;
    }
    Buffer record = stand_in_record(stand_in);
    stand_in->folder = choose_stand_in_folder(cache, stand_in, &record);
    if (fill_stand_in_folder(stand_in, &record, &program))
        return true;
    stand_in_report_unwritable(stand_in, diags);
    return false;
}

void stand_in_set_variables(const char *folder, const char *nvcc) {
    Assignments assignments = toolkit_variables(TOOLKIT_IS_FORCED, folder, nvcc);
    FOR_EACH (variable, assignments)
        env_set(variable->name, variable->value);
}
