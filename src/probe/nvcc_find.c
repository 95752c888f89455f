#include "probe/nvcc_find.h"

#include "build/shim_folder.h"
#include "os/file.h"
#include "probe/nvcc.h"
#include "probe/system.h"

typedef enum {
    PLACE_COMMAND,       // a variable that holds the program, and perhaps its options
    PLACE_ROOT_VARIABLE, // a variable that holds a toolkit's folder
    PLACE_PATH,
    PLACE_ROOT, // a toolkit's usual folder
} PlaceKind;

typedef enum {
    IF_WRONG_GO_ON,
    IF_WRONG_STOP, // the build fails when this names no nvcc, and looks no further
} IfWrong;

typedef struct {
    PlaceKind kind;
    const char *name; // NULL ends a list
    IfWrong if_wrong;
} Place;

static const Place CMAKE_PLACES[] = {
    {PLACE_COMMAND, "CUDACXX", IF_WRONG_STOP}, {PLACE_PATH, "PATH"},
    {PLACE_ROOT_VARIABLE, "CUDA_PATH"},        {PLACE_ROOT_VARIABLE, "CUDA_HOME"},
    {PLACE_ROOT, "/usr/local/cuda"},           {0},
};

static const Place TORCH_PLACES[] = {
    {PLACE_ROOT_VARIABLE, "CUDA_HOME", IF_WRONG_STOP},
    {PLACE_ROOT_VARIABLE, "CUDA_PATH", IF_WRONG_STOP},
    {PLACE_PATH, "PATH"},
    {PLACE_ROOT, "/usr/local/cuda"},
    {0},
};

static const Place EVERY_VARIABLE[] = {
    {PLACE_COMMAND, "CUDACXX"},
    {PLACE_ROOT_VARIABLE, "CUDA_HOME"},
    {PLACE_ROOT_VARIABLE, "CUDA_PATH"},
    {PLACE_ROOT_VARIABLE, "CONDA_PREFIX"},
    {0},
};

NvccLocation nvcc_find_named(const char *name, const char *origin) {
    const char *path = nvcc_under(name);
    if (!path_is_program(path))
        path = path_find_program(name);
    if (!path)
        return (NvccLocation){.path = name, .origin = origin, .is_missing = true};
    // Inside `exec --force`, or in a build folder that it configured, the stand-in is found first.
    return (NvccLocation){.path = shim_real_nvcc(path), .origin = origin};
}

// What the place offers as an nvcc, whether or not it exists; NULL when the place is empty.
static const char *offered_by(const Place *place) {
    if (place->kind == PLACE_PATH)
        return path_find_program("nvcc");
    if (place->kind == PLACE_ROOT)
        return nvcc_under(system_path(place->name));
    const char *value = env_get(place->name);
    if (!value)
        return NULL;
    if (place->kind == PLACE_ROOT_VARIABLE)
        return nvcc_under(value);
    if (path_exists(value))
        return value;
    return text_until(value, " ");
}

static NvccLocation look_in(const Place *place) {
    const char *offered = offered_by(place);
    if (!offered)
        return (NvccLocation){0};
    return nvcc_find_named(offered, place->name);
}

NvccLocation nvcc_find(NvccSearch search) {
    const Place *places = CMAKE_PLACES;
    if (search == SEARCH_AS_TORCH)
        places = TORCH_PLACES;
    for (const Place *place = places; place->name; place++) {
        NvccLocation found = look_in(place);
        if (found.is_missing && place->if_wrong == IF_WRONG_GO_ON)
            continue;
        if (found.path)
            return found;
    }
    return (NvccLocation){0};
}

// An nvcc that is already listed only gains another origin.
static void add_location(NvccLocations *all, NvccLocation found) {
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
        add_location(all, nvcc_find_named(nvcc_under(*root), origin));
}

NvccLocations nvcc_find_all(const char *named, Strings site_packages) {
    NvccLocations all = {0};
    if (named)
        add_location(&all, nvcc_find_named(named, "--nvcc"));
    Strings on_path = path_find_programs("nvcc");
    FOR_EACH (path, on_path)
        add_location(&all, nvcc_find_named(*path, "PATH"));
    for (const Place *place = EVERY_VARIABLE; place->name; place++)
        add_location(&all, look_in(place));
    FOR_EACH (folder, site_packages)
        add_roots(&all, folder_find(path_join(*folder, "nvidia"), "cu"), "pip");
    add_roots(&all, folder_find(system_path("/usr/local"), "cuda"), "/usr/local");
    add_roots(&all, folder_find(system_path("/opt"), "cuda"), "/opt");
    return all;
}
