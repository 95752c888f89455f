#include "read/packages/python_paths.h"

#include "core/probe/python_sites.h"
#include "os/file.h"

// Where no plain path will do, NAME.pth imports a finder that maps names to paths. These are the
// finders of setuptools, and of the `editables` library that hatchling and PDM use.
#define SETUPTOOLS_FINDER "__editable__"
#define SETUPTOOLS_MAPPING "MAPPING"
#define EDITABLES_FINDER "_editable_impl_"
#define EDITABLES_MAPPING "F.map_module("
#define PYTHON_BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { DEEPEST_NAMESPACE = 4 };

bool python_is_path_file(const char *path) {
    if (!text_ends(path, ".pth"))
        return false;
    const char *folder = text_or(path_real(path_parent(path)), "");
    return python_is_site(folder);
}

static Strings python_file_lines(const char *path) {
    const char *text = text_or(file_text(path), "");
    return text_words(text_or(text_after(text, PYTHON_BYTE_ORDER_MARK), text), "\r\n");
}

static bool is_python_extension(const char *name) {
    return text_ends(name, ".so") || text_ends_nocase(name, ".pyd");
}

static bool is_python_package(const char *folder) {
    return path_is_file(path_join(folder, "__init__.py"));
}

static bool can_be_imported(const char *name) {
    return !strpbrk(name, ".- ");
}

// The folder is often a whole project, whose stale builds and data Python would never load. A plain
// folder in it may be a namespace, such as nvidia. A build folder looks the same, but the names of
// its libraries start with lib.
// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_NAMESPACE deep
static void add_search_folder(Strings *imports, const char *folder, int depth) {
    FolderEntries entries = {0};
    folder_entries(folder, &entries);
    FOR_EACH (entry, entries) {
        const char *name = entry->name;
        bool is_module = is_python_extension(name) && (depth == 0 || !text_starts(name, "lib"));
        if (!is_module && (entry->kind == PATH_FILE || !can_be_imported(name)))
            continue;
        const char *path = path_join(folder, name);
        if (is_module || is_python_package(path))
            VEC_PUSH(*imports, path);
        else if (depth < DEEPEST_NAMESPACE && (depth == 0 || entry->kind == PATH_FOLDER))
            add_search_folder(imports, path, depth + 1);
    }
}

// A package may be given by its __init__.py, and a module without its ending, such as
// .cpython-311-x86_64-linux-gnu.so.
static void add_mapped(Strings *imports, const char *path) {
    if (text_equal(path_name(path), "__init__.py"))
        path = path_parent(path);
    if (path_is_folder(path) || is_python_extension(path)) {
        VEC_PUSH(*imports, path);
        return;
    }
    Strings files = folder_find(path_parent(path), text_format("%s.", path_name(path)));
    FOR_EACH (file, files)
        if (is_python_extension(*file))
            VEC_PUSH(*imports, *file);
}

// In the repr of a path, a backslash stands only before another or before a quote.
static Strings python_strings_in(const char *line) {
    Strings strings = {0};
    for (const char *at = strpbrk(line, "'\""); at; at = strpbrk(at + 1, "'\"")) {
        char quote = *at++;
        Buffer text = {0};
        for (; *at && *at != quote; at++) {
            if (at[0] == '\\' && at[1])
                at++;
            buffer_add_char(&text, *at);
        }
        if (!*at)
            break;
        VEC_PUSH(strings, buffer_text(&text));
    }
    return strings;
}

// The line is `MAPPING: dict[str, str] = {'name': '/path', ...}`, or
// `F.map_module('name', '/path/__init__.py')`.
static void add_finder(Strings *imports, const char *finder) {
    Strings lines = python_file_lines(finder);
    FOR_EACH (line, lines) {
        if (!text_starts(*line, SETUPTOOLS_MAPPING) && !text_starts(*line, EDITABLES_MAPPING))
            continue;
        Strings pieces = python_strings_in(*line);
        FOR_EACH (piece, pieces)
            if (path_is_absolute(*piece))
                add_mapped(imports, path_with_slashes(*piece));
    }
}

Strings python_imports_of(const char *path_file, Fault *fault) {
    const char *site = path_parent(path_file);
    Strings imports = {0};
    Strings lines = python_file_lines(path_file);
    FOR_EACH (each, lines) {
        const char *line = text_trim(*each);
        const char *module = text_after(line, "import ");
        if (module &&
            (text_starts(module, SETUPTOOLS_FINDER) || text_starts(module, EDITABLES_FINDER)))
            add_finder(&imports, path_join(site, text_format("%s.py", text_until(module, "; "))));
        if (module || line[0] == '#' || line[0] == '\0')
            continue;
        if (!path_is_absolute(line))
            line = path_join(site, line);
        const char *folder = path_real(line);
        if (folder)
            add_search_folder(&imports, folder, 0);
        else if (!text_is_utf8(line))
            fault_set(fault, FAULT_NOT_OPENED,
                      "not opened: it names a folder in another encoding than UTF-8",
                      "name that folder too, or save this file as UTF-8");
    }
    return imports;
}

static const char *venv_setting(Strings lines, const char *key) {
    FOR_EACH (line, lines) {
        const char *equals = strchr(*line, '=');
        if (equals && text_equal(text_trim(text_until(*line, "=")), key))
            return text_trim(equals + 1);
    }
    return "";
}

// `home` holds the program, and on Windows is the prefix itself. Debian's Python lies in /usr, and
// installs into /usr/local.
static Strings sites_of_python(const char *home) {
    Strings sites = python_sites_under(home);
    strings_add_all(&sites, python_sites_under(path_parent(home)));
    strings_add_all(&sites, python_sites_under(path_join(path_parent(home), "local")));
    return sites;
}

Strings python_shared_sites(const char *configuration) {
    Strings lines = python_file_lines(configuration);
    Strings found = {0};
    if (!text_equal_nocase(venv_setting(lines, "include-system-site-packages"), "true"))
        return found;
    Strings libraries = folder_find(path_join(path_parent(configuration), "lib"), "python3");
    const char *library = libraries.count ? path_name(libraries.items[0]) : "python3";
    Strings sites = sites_of_python(path_with_slashes(venv_setting(lines, "home")));
    FOR_EACH (site, sites) {
        // The prefix may hold the packages of other releases of Python too.
        const char *release = path_name(path_parent(*site));
        const char *real = path_real(*site);
        if (real && (text_equal(release, library) || text_is_among(release, "python3 Lib")))
            strings_add_unique(&found, real);
    }
    return found;
}
