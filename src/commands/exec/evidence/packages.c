#include "commands/exec/evidence/packages.h"

#include "os/file.h"
#include "read/compiles/build_names.h"

enum { LARGEST_RECORD = 64 << 20 };

static void add_sites_of(Strings *sites, const char *prefix) {
    if (!prefix)
        return;
    Strings parents = folder_find(path_join(prefix, "lib"), "python");
    strings_add_all(&parents, folder_find(path_join(prefix, "lib64"), "python"));
    VEC_PUSH(parents, path_join(prefix, "Lib"));
    Strings names = name_patterns(NAME_SITE);
    FOR_EACH (parent, parents)
        FOR_EACH (name, names)
            VEC_PUSH(*sites, path_join(*parent, *name));
}

// On Windows, a user's own packages lie in a folder such as Python312/site-packages.
static void add_user_sites_under(Strings *sites, const char *base) {
    add_sites_of(sites, base);
    Strings versions = folder_find(base, "Python");
    FOR_EACH (version, versions)
        VEC_PUSH(*sites, path_join(*version, "site-packages"));
}

static void add_user_sites(Strings *sites) {
    if (env_get("PYTHONUSERBASE"))
        add_user_sites_under(sites, env_get("PYTHONUSERBASE"));
    if (env_get("HOME"))
        add_user_sites_under(sites, path_join(env_get("HOME"), ".local"));
    if (env_get("APPDATA"))
        add_user_sites_under(sites, path_join(env_get("APPDATA"), "Python"));
}

// Debian's Python lies in /usr, and installs into /usr/local.
static void add_sites_of_program(Strings *sites, const char *name) {
    const char *program = path_find_program(name);
    if (!program)
        return;
    const char *folder = path_parent(path_absolute(program));
    const char *prefix = path_parent(folder);
    add_sites_of(sites, folder);
    add_sites_of(sites, prefix);
    add_sites_of(sites, path_join(prefix, "local"));
    // pyenv puts scripts on PATH, which choose among these.
    Strings versions = folder_find(path_join(prefix, "versions"), "");
    FOR_EACH (version, versions)
        add_sites_of(sites, *version);
}

static Strings find_sites(const CommandLine *command, const Changes *changes) {
    Strings candidates = {0};
    strings_add_all(&candidates, changes->sites);
    FOR_EACH (environment, changes->environments)
        add_sites_of(&candidates, *environment);
    add_sites_of(&candidates, env_get("VIRTUAL_ENV"));
    add_sites_of(&candidates, env_get("CONDA_PREFIX"));
    add_user_sites(&candidates);
    Strings programs = text_words("python python3 pip", " ");
    strings_add_all(&programs, command->pythons);
    FOR_EACH (program, programs)
        add_sites_of_program(&candidates, *program);
    Strings sites = {0};
    FOR_EACH (candidate, candidates) {
        const char *real = path_real(*candidate);
        if (real)
            strings_add_unique(&sites, real);
    }
    return sites;
}

// The project's name in that of a wheel or a .dist-info folder.
static const char *project_of(const char *path) {
    return text_lower(text_until(path_name(path), "-"));
}

static bool names_wheel_of(const Step *step, const char *project) {
    FOR_EACH (goal, step->goals)
        if (text_ends(*goal, ".whl") && text_equal(project_of(*goal), project))
            return step->tool == TOOL_PIP;
    return false;
}

static bool is_named_to_pip(const CommandLine *command, const char *project) {
    FOR_EACH (step, command->steps)
        if (step_names_package(step, project) || names_wheel_of(step, project))
            return true;
    return false;
}

static bool runs_pip(const CommandLine *command) {
    FOR_EACH (step, command->steps)
        if (step->tool == TOOL_PIP)
            return true;
    return false;
}

// PyPI takes no wheel with the plain `linux` tag that a local build gets.
static bool has_published_tag(const char *text) {
    return strstr(text, "manylinux") || strstr(text, "musllinux");
}

bool packages_is_fetched_wheel(const CommandLine *command, const char *path) {
    if (!text_ends(path, ".whl") || is_named_to_pip(command, project_of(path)))
        return false;
    if (name_is(NAME_FOREIGN_PACKAGE, project_of(path)))
        return true;
    return runs_pip(command) && has_published_tag(path_name(path));
}

static Strings code_files_of(const char *record_folder) {
    Buffer record = {0};
    file_read(path_join(record_folder, "RECORD"), LARGEST_RECORD, &record);
    Strings lines = text_words(buffer_text(&record), "\r\n");
    Strings files = {0};
    FOR_EACH (line, lines) {
        const char *relative = text_until(*line, ",");
        if (**line == '"')
            relative = text_until(*line + 1, "\"");
        const char *name = path_name(relative);
        bool is_record = strstr(relative, ".dist-info/") != NULL;
        if (!is_record && (name_is(NAME_CODE, name) || !strchr(name, '.')))
            VEC_PUSH(files, path_from(path_parent(record_folder), relative));
    }
    return files;
}

static bool has_library(Strings files) {
    FOR_EACH (file, files)
        if (name_is(NAME_CODE, path_name(*file)))
            return true;
    return false;
}

// pip writes direct_url.json for a project that came as a folder, a file or a repository, and
// REQUESTED for one that is more than a dependency.
static void add_package(Packages *packages, const char *record_folder) {
    Strings files = code_files_of(record_folder);
    const char *project = project_of(record_folder);
    const char *wheel = text_or(file_text(path_join(record_folder, "WHEEL")), "");
    bool is_published = has_published_tag(wheel) || name_is(NAME_FOREIGN_PACKAGE, project);
    bool is_direct = path_exists(path_join(record_folder, "direct_url.json"));
    bool is_requested = path_exists(path_join(record_folder, "REQUESTED"));
    if (is_direct || (is_requested && !is_published)) {
        strings_add_all(&packages->own, files);
        return;
    }
    if (!has_library(files))
        return;
    Dependency dependency = {.name = project};
    if (!is_published)
        dependency.files = files;
    VEC_PUSH(packages->dependencies, dependency);
}

static void add_site(Packages *packages, const CommandLine *command, Changes *changes,
                     const char *site) {
    Strings names = {0};
    folder_list(site, &names);
    Strings unrecorded = {0};
    bool has_new_record = false;
    FOR_EACH (name, names) {
        const char *path = path_join(site, *name);
        if (!text_ends(*name, ".dist-info")) {
            if (changes_include(changes, path) && !name_is(NAME_SKIPPED, *name))
                VEC_PUSH(unrecorded, path);
            continue;
        }
        bool is_new = changes_include(changes, path);
        if (is_new)
            has_new_record = true;
        // A package that pip finds "already satisfied" is as much its answer as a new one.
        if (is_named_to_pip(command, project_of(path)))
            strings_add_all(&packages->own, code_files_of(path));
        else if (is_new)
            add_package(packages, path);
    }
    FOR_EACH (path, unrecorded)
        if (!has_new_record || text_ends(*path, ".egg"))
            changes_look_at(changes, *path);
}

Packages packages_find(const CommandLine *command, Changes *changes) {
    Packages packages = {0};
    Strings sites = find_sites(command, changes);
    FOR_EACH (site, sites)
        if (runs_pip(command) || changes_include(changes, *site))
            add_site(&packages, command, changes, *site);
    return packages;
}
