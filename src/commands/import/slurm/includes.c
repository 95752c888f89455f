#include "commands/import/slurm/includes.h"

#include "base/glob.h"
#include "os/folder.h"

static Strings files_at(const char *path) {
    Strings candidates = {0};
    const char *pattern = path_name(path);
    bool is_pattern = strchr(pattern, '*');
    if (is_pattern)
        candidates = folder_find(path_parent(path), text_until(pattern, "*"));
    else
        VEC_PUSH(candidates, path);
    Strings files = {0};
    FOR_EACH (candidate, candidates)
        if ((!is_pattern || glob_matches(pattern, path_name(*candidate))) &&
            path_is_file(*candidate))
            VEC_PUSH(files, *candidate);
    return files;
}

static Strings input_named(const Includes *includes, const char *name) {
    FOR_EACH (input, includes->inputs)
        if (text_equal(path_name(*input), name))
            return files_at(*input);
    return (Strings){0};
}

Strings includes_find(Includes *includes, const char *including_file, const char *written) {
    const char *folder = path_parent(including_file);
    const char *path = written;
    if (!path_is_absolute(written))
        path = path_join(folder, written);
    Strings files = files_at(path);
    if (!files.count)
        files = input_named(includes, path_name(written));
    if (!files.count && !strchr(written, '*'))
        files = files_at(path_join(folder, path_name(written)));
    strings_add_all(&includes->found, files);
    return files;
}

bool includes_have(const Includes *includes, const char *path) {
    FOR_EACH (found, includes->found)
        if (path_same_file(*found, path))
            return true;
    return false;
}
