#include "commands/exec/evidence/packages.h"

#include "core/inventory/yaml_tree.h"
#include "core/probe/python_sites.h"
#include "os/file.h"
#include "read/compiles/build_names.h"
#include "read/packages/wheel_record.h"

enum { LARGEST_PACKAGE_RECORD = 64 << 20 };

// With one of these, pip installs somewhere else than in its environment.
static const char *const OTHER_DESTINATIONS[][2] = {
    {"--target -t", "PIP_TARGET"},
    {"--prefix", "PIP_PREFIX"},
    {"--root", "PIP_ROOT"},
};

static const char *installer_variable(const Step *step, const char *name) {
    return text_or(assigned_value(step->environment, name), env_get(name));
}

// The prefix is optional.
static void add_sites_under(Strings *sites, const char *prefix) {
    Strings found = prefix ? python_sites_under(prefix) : (Strings){0};
    FOR_EACH (site, found)
        strings_add_unique(sites, text_or(path_real(*site), *site));
}

static void add_sites_of_user(Strings *sites, const Step *step) {
    add_sites_under(sites, installer_variable(step, "PYTHONUSERBASE"));
    if (env_get("HOME"))
        add_sites_under(sites, path_join(env_get("HOME"), ".local"));
    if (env_get("APPDATA"))
        add_sites_under(sites, path_join(env_get("APPDATA"), "Python"));
}

// The path of a program as the step finds it. Links stay, since an environment's python is one.
static const char *program_as_step_finds_it(const Step *step, const char *program) {
    if (path_has_folder(program))
        return path_from(step->folder, program);
    Strings folders =
        text_words(text_or(installer_variable(step, "PATH"), ""), env_list_separator());
    FOR_EACH (folder, folders) {
        const char *found = path_find_program(path_join(path_from(step->folder, *folder), program));
        if (found)
            return found;
    }
    return NULL;
}

// The python or pip that runs, or NULL for an installer that belongs to no environment.
static const char *python_of_installer(const Step *step) {
    const char *chosen = step_option_value(step, "--python");
    if (chosen && path_has_folder(chosen))
        return path_from(step->folder, chosen);
    FOR_EACH (word, step->words) {
        const char *name = program_name_of(*word);
        if (text_is_among(name, "uv poetry pdm"))
            return NULL;
        bool is_interpreter =
            program_name_is(name, "python") && !text_equal(step_option_value(step, "-m"), "uv");
        if (is_interpreter || program_name_is(name, "pip"))
            return program_as_step_finds_it(step, *word);
    }
    return NULL;
}

// Debian's Python lies in /usr, and installs into /usr/local.
static void add_sites_of_python(Strings *sites, const char *python) {
    const char *folder = path_is_folder(python) ? python : path_parent(python);
    add_sites_under(sites, folder);
    if (!sites->count)
        add_sites_under(sites, path_parent(folder));
    add_sites_under(sites, path_join(path_parent(folder), "local"));
}

static Strings sites_of_installer(const Step *step, int64_t since) {
    for (size_t i = 0; i < COUNT_OF(OTHER_DESTINATIONS); i++) {
        const char *place = text_or(step_option_value(step, OTHER_DESTINATIONS[i][0]),
                                    installer_variable(step, OTHER_DESTINATIONS[i][1]));
        if (!place)
            continue;
        Changes there = {.since = since};
        changes_look_at(&there, path_from(step->folder, place), NEW_FILES_ALONE);
        return there.sites;
    }
    Strings sites = {0};
    const char *python = python_of_installer(step);
    if (python)
        add_sites_of_python(&sites, python);
    if (!sites.count)
        add_sites_under(&sites, installer_variable(step, "VIRTUAL_ENV"));
    if (!sites.count)
        add_sites_under(&sites, path_join(step->folder, ".venv"));
    if (!sites.count)
        add_sites_under(&sites, installer_variable(step, "CONDA_PREFIX"));
    const char *prefix = path_parent(path_parent(text_or(python, "")));
    if (!path_exists(path_join(prefix, "pyvenv.cfg")))
        add_sites_of_user(&sites, step);
    return sites;
}

Steps packages_installers(const CommandLine *line, const Watch *watch) {
    Steps installers = {0};
    Strings seen = {0};
    FOR_EACH (step, watch->tools) {
        if (!step_is_python(step))
            continue;
        VEC_PUSH(installers, *step);
        VEC_PUSH(seen, strings_join(step->goals, "\n"));
    }
    FOR_EACH (step, line->steps)
        if (step_is_python(step) && !strings_contain(seen, strings_join(step->goals, "\n")))
            VEC_PUSH(installers, *step);
    return installers;
}

Strings packages_project_folders(const Step *step) {
    Strings folders = {0};
    if (step->tool == TOOL_SETUP_PY) {
        const char *script = path_from(step->folder, step->words.items[step->program]);
        VEC_PUSH(folders, text_ends(script, ".py") ? path_parent(script) : step->folder);
    }
    // pip writes the extras of a project after its path, as in .[cuda].
    FOR_EACH (goal, step->goals) {
        const char *folder = path_from(step->folder, text_until(*goal, "["));
        bool is_path = **goal == '.' || path_has_folder(*goal);
        if (step->tool == TOOL_PIP && is_path && path_is_folder(folder))
            VEC_PUSH(folders, folder);
    }
    return folders;
}

// The project's name in that of a wheel or a .dist-info folder.
static const char *project_in_file_name(const char *path) {
    return text_lower(text_until(path_name(path), "-"));
}

static bool is_named_to_installer(const Step *step, const char *project) {
    FOR_EACH (goal, step->goals)
        if (text_ends(*goal, ".whl") && text_equal(project_in_file_name(*goal), project))
            return true;
    return step_names_package(step, project);
}

// PyPI takes no wheel with the plain `linux` tag that a local build gets.
static bool has_published_tag(const char *text) {
    return strstr(text, "manylinux") || strstr(text, "musllinux");
}

bool packages_is_fetched_wheel(Steps installers, const char *path) {
    if (!text_ends(path, ".whl"))
        return false;
    const char *project = project_in_file_name(path);
    bool runs_pip = false;
    FOR_EACH (step, installers) {
        if (is_named_to_installer(step, project))
            return false;
        if (step->tool == TOOL_PIP)
            runs_pip = true;
    }
    return name_is(NAME_FOREIGN_PACKAGE, project) ||
           (runs_pip && has_published_tag(path_name(path)));
}

// pip unpacks a project that it has a name for in NAME_HASH, and any other in pip-req-build-HASH.
static bool was_built_from_cuda_sources(const char *name, const char *origin, const Step *installer,
                                        const Watch *watch) {
    Strings folders = packages_project_folders(installer);
    FOR_EACH (folder, folders) {
        bool is_its_folder = origin && text_starts(origin, "file:") &&
                             (folders.count == 1 || text_ends(origin, path_name(*folder)));
        if (is_its_folder && folder_has_cuda_source(*folder))
            return true;
    }
    FOR_EACH (folder, watch->cuda_projects) {
        Strings parts = text_words(text_lower(path_name(*folder)), "-._");
        const char *unpacked = strings_join(parts, "_");
        if (text_starts(unpacked, name) || (origin && text_starts(unpacked, "pip_req_build")))
            return true;
    }
    return false;
}

// An installer writes direct_url.json for a project that came as a folder, a file or a repository,
// and REQUESTED for one that is more than a dependency.
static InstalledPackage read_installed_package(const char *records, const Step *installer,
                                               const Watch *watch) {
    InstalledPackage package = {.name = project_in_file_name(records)};
    const char *ignored;
    const char *direct = file_text(path_join(records, "direct_url.json"));
    const char *origin =
        direct ? yaml_get_text(json_text_read(records, direct, &ignored), "url") : NULL;
    const char *wheel = text_or(file_text(path_join(records, "WHEEL")), "");
    package.is_published = has_published_tag(wheel) || name_is(NAME_FOREIGN_PACKAGE, package.name);
    if (origin && !text_ends(origin, ".whl"))
        package.is_published = false;
    bool is_requested = path_exists(path_join(records, "REQUESTED")) && !package.is_published;
    package.is_asked_for = direct || is_requested || is_named_to_installer(installer, package.name);

    Buffer record = {0};
    file_read(path_join(records, "RECORD"), LARGEST_PACKAGE_RECORD, &record);
    Strings paths = wheel_record_paths(buffer_text(&record));
    FOR_EACH (path, paths) {
        if (name_is(NAME_MODULE, *path))
            package.has_module = true;
        if (name_is(NAME_SOURCE, *path))
            package.has_cuda_sources = true;
        const char *top = path_from(path_parent(records), text_until(*path, "/"));
        if (!package.is_published)
            VEC_PUSH(package.files, path_from(path_parent(records), *path));
        else if (name_is(NAME_CODE, *path) && **path != '.')
            strings_add_unique(&package.files, top);
    }
    if (!package.has_cuda_sources && package.has_module && !package.is_published)
        package.has_cuda_sources =
            was_built_from_cuda_sources(package.name, origin, installer, watch);
    return package;
}

typedef struct {
    const Watch *watch;
    Changes *changes;
    Map read; // the folders of records
    InstalledPackages packages;
} PackageSearch;

static void look_in_site(PackageSearch *search, const Step *installer, const char *site) {
    Strings names = {0};
    folder_list(site, &names);
    Strings unrecorded = {0};
    bool has_new_record = false;
    FOR_EACH (name, names) {
        const char *path = path_join(site, *name);
        bool is_new = changes_include(search->changes, path);
        if (!text_ends(*name, ".dist-info")) {
            if (is_new && !name_is(NAME_SKIPPED, *name))
                VEC_PUSH(unrecorded, path);
            continue;
        }
        is_new = is_new || changes_include(search->changes, path_join(path, "RECORD"));
        if (is_new)
            has_new_record = true;
        // A package that pip finds "already satisfied" is as much its answer as a new one.
        bool counts = is_new || is_named_to_installer(installer, project_in_file_name(path));
        if (!counts || map_get(&search->read, path))
            continue;
        map_set(&search->read, path, search);
        VEC_PUSH(search->packages, read_installed_package(path, installer, search->watch));
    }
    FOR_EACH (path, unrecorded)
        if (!has_new_record || text_ends(*path, ".egg"))
            changes_look_at(search->changes, *path, NEW_FILES_ALONE);
}

InstalledPackages packages_find(Steps installers, const Watch *watch, Changes *changes) {
    PackageSearch search = {watch, changes};
    FOR_EACH (installer, installers) {
        if (!has_word_among(installer->words, "install sync add develop"))
            continue;
        Strings sites = sites_of_installer(installer, changes->since);
        FOR_EACH (site, sites)
            look_in_site(&search, installer, *site);
    }
    return search.packages;
}
