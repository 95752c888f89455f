#include "core/probe/python_sites.h"

#include "os/folder.h"

bool python_is_site(const char *folder) {
    return text_is_among(path_name(folder), "site-packages dist-packages");
}

bool python_path_is_in_site(const char *path) {
    return strstr(path, "site-packages/") || strstr(path, "dist-packages/");
}

static void add_python_site(Strings *sites, const char *folder) {
    FOR_EACH (site, *sites)
        if (path_same_file(*site, folder))
            return;
    if (path_is_folder(folder))
        VEC_PUSH(*sites, folder);
}

Strings python_sites_under(const char *prefix) {
    // Both python3.12 and pypy3.10 start so. Windows has Lib, and Python312 in a user's base.
    Strings parents = folder_find(path_join(prefix, "lib"), "py");
    strings_add_all(&parents, folder_find(path_join(prefix, "lib64"), "py"));
    strings_add_all(&parents, folder_find(prefix, "Python"));
    VEC_PUSH(parents, path_join(prefix, "Lib"));
    Strings sites = {0};
    FOR_EACH (parent, parents) {
        add_python_site(&sites, path_join(*parent, "site-packages"));
        add_python_site(&sites, path_join(*parent, "dist-packages"));
    }
    return sites;
}
