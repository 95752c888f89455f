#include "read/packages/python_paths.h"

#include "os/file.h"

// setuptools writes NAME.pth and, where no plain path will do, a finder that maps names to paths.
#define FINDER_START "__editable__"
#define FINDER_MAPPING "MAPPING"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

bool python_is_path_file(const char *path) {
    if (!text_ends(path, ".pth"))
        return false;
    const char *folder = text_or(path_real(path_parent(path)), "");
    return text_is_among(path_name(folder), "site-packages dist-packages");
}

static Strings lines_of(const char *path) {
    const char *text = text_or(file_text(path), "");
    return text_words(text_or(text_after(text, BYTE_ORDER_MARK), text), "\r\n");
}

static bool is_extension(const char *name) {
    return text_ends(name, ".so") || text_ends_nocase(name, ".pyd");
}

static bool is_package(const char *folder) {
    return path_is_file(path_join(folder, "__init__.py"));
}

static bool can_be_imported(const char *name) {
    return !strpbrk(name, ".- ");
}

// A namespace is a plain folder, such as nvidia, whose packages and modules lie one step further
// down. A build folder looks the same, but its libraries' names start with lib.
static void add_namespace(Strings *imports, const char *folder) {
    Strings names = {0};
    folder_list(folder, &names);
    FOR_EACH (name, names) {
        const char *path = path_join(folder, *name);
        bool is_module = is_extension(*name) && !text_starts(*name, "lib");
        if (is_module || (can_be_imported(*name) && is_package(path)))
            VEC_PUSH(*imports, path);
    }
}

// The folder is often a whole project, whose stale builds and data Python would never load.
static void add_search_folder(Strings *imports, const char *folder) {
    Strings names = {0};
    folder_list(folder, &names);
    FOR_EACH (name, names) {
        const char *path = path_join(folder, *name);
        if (is_extension(*name) || (can_be_imported(*name) && is_package(path)))
            VEC_PUSH(*imports, path);
        else if (can_be_imported(*name))
            add_namespace(imports, path);
    }
}

// A module's path is given without its ending, such as .cpython-311-x86_64-linux-gnu.so.
static void add_mapped(Strings *imports, const char *path) {
    if (path_is_folder(path)) {
        VEC_PUSH(*imports, path);
        return;
    }
    Strings files = folder_find(path_parent(path), text_format("%s.", path_name(path)));
    FOR_EACH (file, files) {
        if (is_extension(*file))
            VEC_PUSH(*imports, *file);
    }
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

// The line is `MAPPING: dict[str, str] = {'name': '/path', ...}`.
static void add_finder(Strings *imports, const char *finder) {
    Strings lines = lines_of(finder);
    FOR_EACH (line, lines) {
        if (!text_starts(*line, FINDER_MAPPING))
            continue;
        Strings pieces = python_strings_in(*line);
        FOR_EACH (piece, pieces) {
            if (path_is_absolute(*piece))
                add_mapped(imports, path_with_slashes(*piece));
        }
    }
}

Strings python_imports_of(const char *path_file, Fault *fault) {
    const char *site = path_parent(path_file);
    Strings imports = {0};
    Strings lines = lines_of(path_file);
    FOR_EACH (each, lines) {
        const char *line = text_trim(*each);
        const char *module = text_after(line, "import ");
        if (module && text_starts(module, FINDER_START))
            add_finder(&imports, path_join(site, text_format("%s.py", text_until(module, "; "))));
        if (module || line[0] == '#' || line[0] == '\0')
            continue;
        if (!path_is_absolute(line))
            line = path_join(site, line);
        const char *folder = path_real(line);
        if (folder)
            add_search_folder(&imports, folder);
        else if (!text_is_utf8(line))
            fault_set(fault, FAULT_NOT_OPENED,
                      "not opened: it names a folder in another encoding than UTF-8",
                      "name that folder too, or save this file as UTF-8");
    }
    return imports;
}

static const char *setting_of(Strings lines, const char *key) {
    FOR_EACH (line, lines) {
        const char *equals = strchr(*line, '=');
        if (equals && text_equal(text_trim(text_until(*line, "=")), key))
            return text_trim(equals + 1);
    }
    return "";
}

// The last two are Debian's.
static Strings sites_of_python(const char *home, const char *library) {
    const char *prefix = path_parent(home);
    Strings sites = {0};
    VEC_PUSH(sites, path_join(home, "Lib/site-packages"));
    VEC_PUSH(sites, path_join(prefix, text_format("lib/%s/site-packages", library)));
    VEC_PUSH(sites, path_join(prefix, text_format("lib64/%s/site-packages", library)));
    VEC_PUSH(sites, path_join(prefix, text_format("local/lib/%s/site-packages", library)));
    VEC_PUSH(sites, path_join(prefix, text_format("local/lib/%s/dist-packages", library)));
    VEC_PUSH(sites, path_join(prefix, "lib/python3/dist-packages"));
    return sites;
}

Strings python_shared_sites(const char *configuration) {
    Strings lines = lines_of(configuration);
    Strings found = {0};
    if (!text_equal_nocase(setting_of(lines, "include-system-site-packages"), "true"))
        return found;
    Strings libraries = folder_find(path_join(path_parent(configuration), "lib"), "python3");
    const char *library = "python3";
    if (libraries.count)
        library = path_name(libraries.items[0]);
    Strings sites = sites_of_python(path_with_slashes(setting_of(lines, "home")), library);
    FOR_EACH (site, sites) {
        const char *real = path_real(*site);
        if (real)
            strings_add_unique(&found, real);
    }
    return found;
}
