#include "probe/nvcc_find.h"

#include "build/shim_folder.h"
#include "os/file.h"
#include "probe/system.h"

NvccLocation nvcc_find_named(const char *name, const char *origin) {
    const char *inside = path_join(name, "bin/nvcc");
    const char *path = path_find_program(path_is_program(inside) ? inside : name);
    // Inside `exec --force`, or in a build folder that it configured, the stand-in is found first.
    return (NvccLocation){path ? shim_real_nvcc(path) : name, origin, !path};
}

static NvccLocation from_origin(const char *origin) {
    const char *value = *origin == '/' ? system_path(origin) : env_get(origin);
    if (!value)
        return (NvccLocation){0};
    if (text_equal(origin, "PATH"))
        return path_find_program("nvcc") ? nvcc_find_named(path_find_program("nvcc"), origin)
                                         : (NvccLocation){0};
    if (text_equal(origin, "CUDACXX")) // CMake allows options after the program
        return nvcc_find_named(path_exists(value) ? value : text_until(value, " "), origin);
    return nvcc_find_named(path_join(value, "bin/nvcc"), origin);
}

// CMake stops at a CUDACXX that is wrong, and PyTorch at a wrong CUDA_HOME; the rest are hints.
NvccLocation nvcc_find(SearchOrder order) {
    static const char *const origins[] = {
        [ORDER_CMAKE] = "CUDACXX PATH CUDA_PATH CUDA_HOME /usr/local/cuda",
        [ORDER_TORCH] = "CUDA_HOME CUDA_PATH PATH /usr/local/cuda",
    };
    Strings candidates = text_words(origins[order], " ");
    FOR_EACH (origin, candidates) {
        NvccLocation found = from_origin(*origin);
        bool binding =
            text_is_among(*origin, order == ORDER_CMAKE ? "CUDACXX" : "CUDA_HOME CUDA_PATH");
        if (found.path && (!found.is_missing || binding))
            return found;
    }
    return (NvccLocation){0};
}

static void add_new(NvccLocations *all, NvccLocation found) {
    if (!found.path || found.is_missing)
        return;
    FOR_EACH (known, *all) {
        if (!path_same_file(known->path, found.path))
            continue;
        if (!strings_contain(text_fields(known->origin, ','), found.origin))
            known->origin = text_format("%s, %s", known->origin, found.origin);
        return;
    }
    VEC_PUSH(*all, found);
}

static void add_roots(NvccLocations *all, Strings roots, const char *origin) {
    FOR_EACH (root, roots)
        add_new(all, nvcc_find_named(path_join(*root, "bin/nvcc"), origin));
}

NvccLocations nvcc_find_all(const char *named, Strings site_packages) {
    NvccLocations all = {0};
    Strings on_path = path_find_programs("nvcc"),
            variables = text_words("CUDACXX CUDA_HOME CUDA_PATH CONDA_PREFIX", " ");
    if (named)
        add_new(&all, nvcc_find_named(named, "--nvcc"));
    FOR_EACH (path, on_path)
        add_new(&all, nvcc_find_named(*path, "PATH"));
    FOR_EACH (variable, variables)
        add_new(&all, from_origin(*variable));
    FOR_EACH (folder, site_packages)
        add_roots(&all, folder_find(path_join(*folder, "nvidia"), "cu"), "pip");
    add_roots(&all, folder_find(system_path("/usr/local"), "cuda"), "/usr/local");
    add_roots(&all, folder_find(system_path("/opt"), "cuda"), "/opt");
    return all;
}
