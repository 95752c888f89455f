#include "archive/scan_imports.h"

#include "archive/python_paths.h"
#include "archive/report.h"
#include "archive/root.h"
#include "archive/scan_folder.h"

#define VENV_CONFIGURATION "pyvenv.cfg"

enum { MOST_SITES_NAMED = 4 };

// In a root, whatever such a file names lies in the root too.
void imports_add_setting(Scan *scan, const char *path, const Origin *origin) {
    if (origin->root->name || origin->is_in_system)
        return;
    if (text_ends(path, "/" VENV_CONFIGURATION) || python_is_path_file(path))
        VEC_PUSH(scan->state->python_settings, (FolderLink){text_copy(path), *origin});
}

// They are not judged, since the environment's own packages hide those of the same name.
static void report_shared_sites(Scan *scan, const char *configuration) {
    Strings sites = python_shared_sites(configuration);
    Strings unscanned = {0};
    FOR_EACH (site, sites) {
        if (!folders_cover(scan, *site))
            VEC_PUSH(unscanned, *site);
    }
    if (!unscanned.count)
        return;
    Diagnostic *warning = diag_warning(
        scan->diags, "shared-packages",
        "this environment also imports the packages of its base Python, which were not checked");
    warning->place = configuration;
    warning->fix = text_format("name %s too", strings_sentence(unscanned, "and", MOST_SITES_NAMED));
}

static void scan_imports(Scan *scan, const FolderLink *path_file) {
    Fault fault = {0};
    Strings imports = python_imports_of(path_file->path, &fault);
    if (fault.kind != FAULT_NONE)
        report_fault(scan, &fault, path_file->path, &path_file->origin);
    FOR_EACH (path, imports) {
        if (folders_cover(scan, *path))
            continue;
        if (path_is_folder(*path))
            scan_folder(scan, *path, &path_file->origin);
        else if (path_is_file(*path))
            scan_folder_file(scan, *path, &path_file->origin);
    }
}

// What is imported may hold further settings, so the list can grow meanwhile.
void scan_python_paths(Scan *scan) {
    ScanState *state = scan->state;
    for (size_t i = 0; i < state->python_settings.count; i++) {
        FolderLink setting = state->python_settings.items[i];
        if (python_is_path_file(setting.path))
            scan_imports(scan, &setting);
        else
            report_shared_sites(scan, setting.path);
    }
    state->python_settings.count = 0;
}
