#include "core/probe/toolkit/nvcc_find.h"

#include "core/consumer/nvcc_args.h"
#include "core/model/toolkit.h"
#include "core/probe/system.h"
#include "core/probe/toolkit/nvcc.h"
#include "os/file.h"
#include "os/process.h"

enum { LARGEST_PLAN_FILE = 1 << 20 };

const char *stand_in_plan_file(const char *folder) {
    return path_join(folder, "gpuarch-plan");
}

// Each field ends with NUL, the one byte that a path cannot hold.
Strings stand_in_fields(const char *folder) {
    Buffer contents = {0};
    file_read(stand_in_plan_file(folder), LARGEST_PLAN_FILE, &contents);
    Strings fields = {0};
    for (size_t at = 0; at < contents.size; at += strlen(contents.data + at) + 1)
        VEC_PUSH(fields, contents.data + at);
    return fields;
}

typedef enum {
    PLACE_COMMAND,       // a variable that holds the program, with launchers or options around it
    PLACE_ROOT_VARIABLE, // a variable that holds a toolkit's folder
    PLACE_PREFIXES,      // a variable that lists installation prefixes
    PLACE_FOLDERS,       // a variable that lists folders of programs
    PLACE_BESIDE_CXX,
    PLACE_PATH,
    PLACE_SYSTEM_PREFIX,
    PLACE_USUAL_NEWEST, // where NVIDIA's installer puts toolkits, of which Windows may have many
    PLACE_USUAL_FIRST,
} PlaceKind;

typedef enum {
    USE_IF_THERE,
    USE_OR_FAIL,    // when this names no nvcc, the build fails and looks no further
    USE_AS_A_GUESS, // the build does not look here, but it is better than no toolkit at all
} PlaceUse;

typedef struct {
    const char *name; // NULL ends a list
    PlaceKind kind;
    PlaceUse use;
} NvccPlace;

static const char USUAL_FOLDER[] = "the usual folder";

// A makefile or a shell runs the nvcc on PATH, unless it is told of another.
static const NvccPlace SHELL_PLACES[] = {
    {"CUDACXX", PLACE_COMMAND, USE_OR_FAIL}, {"PATH", PLACE_PATH},
    {"CUDA_PATH", PLACE_ROOT_VARIABLE},      {"CUDA_HOME", PLACE_ROOT_VARIABLE},
    {USUAL_FOLDER, PLACE_USUAL_NEWEST},      {0},
};

// As in CMakeDetermineCUDACompiler.cmake, for a project that has enabled C or C++ first.
static const NvccPlace CMAKE_PLACES[] = {
    {"CUDACXX", PLACE_COMMAND, USE_OR_FAIL},
    {"the C++ compiler's folder", PLACE_BESIDE_CXX},
    {"CMAKE_PREFIX_PATH", PLACE_PREFIXES},
    {"CMAKE_PROGRAM_PATH", PLACE_FOLDERS},
    {"PATH", PLACE_PATH},
    {"/usr/local", PLACE_SYSTEM_PREFIX},
    {"/usr", PLACE_SYSTEM_PREFIX},
    {"CUDA_PATH", PLACE_ROOT_VARIABLE},
    {"CUDA_HOME", PLACE_ROOT_VARIABLE, USE_AS_A_GUESS},
    {USUAL_FOLDER, PLACE_USUAL_NEWEST, USE_AS_A_GUESS},
    {0},
};

// As in torch/utils/cpp_extension.py.
static const NvccPlace TORCH_PLACES[] = {
    {"PYTORCH_NVCC", PLACE_COMMAND, USE_OR_FAIL},
    {"CUDA_HOME", PLACE_ROOT_VARIABLE, USE_OR_FAIL},
    {"CUDA_PATH", PLACE_ROOT_VARIABLE, USE_OR_FAIL},
    {"PATH", PLACE_PATH},
    {USUAL_FOLDER, PLACE_USUAL_FIRST},
    {0},
};

static const NvccPlace *const PLACES_OF_SEARCH[] = {
    [SEARCH_AS_CMAKE] = CMAKE_PLACES,
    [SEARCH_AS_TORCH] = TORCH_PLACES,
    [SEARCH_ON_PATH] = SHELL_PLACES,
};

// As in CMakeCUDAFindToolkit.cmake.
static const NvccPlace CLANG_PLACES[] = {
    {"CUDAToolkit_ROOT", PLACE_ROOT_VARIABLE}, {"CUDA_PATH", PLACE_ROOT_VARIABLE},
    {"CMAKE_PREFIX_PATH", PLACE_PREFIXES},     {"PATH", PLACE_PATH},
    {USUAL_FOLDER, PLACE_USUAL_NEWEST},        {0},
};

static const NvccPlace EVERY_VARIABLE[] = {
    {"CUDACXX", PLACE_COMMAND},
    {"PYTORCH_NVCC", PLACE_COMMAND},
    {"CUDA_HOME", PLACE_ROOT_VARIABLE},
    {"CUDA_PATH", PLACE_ROOT_VARIABLE},
    {"CONDA_PREFIX", PLACE_PREFIXES},
    {"CMAKE_PREFIX_PATH", PLACE_PREFIXES},
    {"CMAKE_PROGRAM_PATH", PLACE_FOLDERS},
    {"the C++ compiler's folder", PLACE_BESIDE_CXX},
    {0},
};

static const char *nvcc_in(const char *folder) {
    const char *path = path_join(folder, program_file_name("nvcc"));
    return path_is_program(path) ? path : NULL;
}

NvccLocation nvcc_find_named(const char *name, const char *origin) {
    const char *path = nvcc_under(name);
    if (!path_is_program(path))
        path = text_or(path_find_program(name), nvcc_in(name));
    if (!path)
        return (NvccLocation){.path = name, .origin = origin, .is_missing = true};
    // Inside `exec --force`, or in a build folder that it configured, the stand-in is found first.
    Strings plan = stand_in_fields(path_parent(path_parent(path)));
    return (NvccLocation){.path = plan.count ? plan.items[0] : path, .origin = origin};
}

// In "ccache nvcc -O2" the compiler is the word that is named like one, or else the first.
static const char *program_of_command(const char *command) {
    if (path_exists(command))
        return command;
    char *slashed = text_copy(command);
    for (char *c = slashed; *c && system_kind() == SYSTEM_WINDOWS; c++)
        if (*c == '\\')
            *c = '/';
    Strings words = nvcc_words(slashed, NULL);
    FOR_EACH (word, words) {
        if (text_starts(*word, "-"))
            break;
        const char *name = path_name(*word);
        if (text_is_among(text_lower(name), "nvcc nvcc.exe") || compiler_name_is_clang(name))
            return *word;
    }
    if (!words.count)
        return NULL;
    return words.items[0];
}

NvccLocation nvcc_find_in_command(const char *command, const char *origin) {
    const char *program = program_of_command(command);
    if (!program)
        return (NvccLocation){0};
    return nvcc_find_named(program, origin);
}

// Library/bin is where conda keeps programs on Windows.
static const char *nvcc_in_prefixes(Strings prefixes) {
    Strings insides = text_words("bin sbin . Library/bin", " ");
    FOR_EACH (prefix, prefixes) {
        FOR_EACH (inside, insides) {
            const char *found = nvcc_in(path_join(*prefix, *inside));
            if (found)
                return found;
        }
    }
    return NULL;
}

static const char *nvcc_in_folders(Strings folders) {
    FOR_EACH (folder, folders)
        if (nvcc_in(*folder))
            return nvcc_in(*folder);
    return NULL;
}

static void add_folder_of_compiler(Strings *folders, const char *command) {
    const char *program = program_of_command(command);
    if (program)
        program = path_find_program(program);
    if (program)
        VEC_PUSH(*folders, path_parent(program));
}

static const char *nvcc_beside_cxx(void) {
    Strings folders = {0};
    add_folder_of_compiler(&folders, text_or(env_get("CC"), "cc"));
    add_folder_of_compiler(&folders, text_or(env_get("CXX"), "c++"));
    return nvcc_in_folders(folders);
}

static int compare_releases(const void *a, const void *b) {
    return text_compare_natural(*(const char *const *)a, *(const char *const *)b);
}

// The toolkits where NVIDIA's installer puts them, in the order of their names.
static Strings usual_roots(void) {
    if (system_kind() != SYSTEM_WINDOWS)
        return command_of(system_path("/usr/local/cuda"), NULL);
    const char *programs = text_or(env_get("ProgramFiles"), "C:/Program Files");
    return folder_find(path_join(programs, "NVIDIA GPU Computing Toolkit/CUDA"), "v");
}

static const char *nvcc_in_usual_folder(PlaceKind kind) {
    Strings roots = usual_roots();
    if (!roots.count)
        return NULL;
    if (kind == PLACE_USUAL_FIRST)
        return nvcc_under(roots.items[0]);
    VEC_SORT(roots, compare_releases);
    return nvcc_under(*VEC_LAST(roots));
}

// What the place offers as a compiler, which may not exist; NULL when the place is empty.
static const char *offered_by(const NvccPlace *place) {
    switch (place->kind) {
    case PLACE_COMMAND:
        return program_of_command(text_or(env_get(place->name), ""));
    case PLACE_ROOT_VARIABLE:
        if (!env_get(place->name))
            return NULL;
        return nvcc_under(env_get(place->name));
    case PLACE_PREFIXES:
        return nvcc_in_prefixes(env_list(place->name));
    case PLACE_FOLDERS:
        return nvcc_in_folders(env_list(place->name));
    case PLACE_BESIDE_CXX:
        return nvcc_beside_cxx();
    case PLACE_PATH:
        return path_find_program("nvcc");
    case PLACE_SYSTEM_PREFIX:
        return nvcc_in(path_join(system_path(place->name), "bin"));
    case PLACE_USUAL_NEWEST:
    case PLACE_USUAL_FIRST:
        return nvcc_in_usual_folder(place->kind);
    }
    return NULL;
}

static const char *usual_folder_name(void) {
    return system_kind() == SYSTEM_WINDOWS ? "Program Files" : "/usr/local/cuda";
}

static const char *name_of_nvcc_place(const NvccPlace *place) {
    return place->name == USUAL_FOLDER ? usual_folder_name() : place->name;
}

static NvccLocation look_in(const NvccPlace *place) {
    const char *offered = offered_by(place);
    if (!offered)
        return (NvccLocation){0};
    NvccLocation found = nvcc_find_named(offered, name_of_nvcc_place(place));
    found.is_unseen = place->use == USE_AS_A_GUESS;
    return found;
}

static NvccLocation look_through(const NvccPlace *places) {
    for (const NvccPlace *place = places; place->name; place++) {
        NvccLocation found = look_in(place);
        if (found.is_missing && place->use != USE_OR_FAIL)
            continue;
        if (found.path)
            return found;
    }
    return (NvccLocation){0};
}

NvccLocation nvcc_find(NvccSearch search) {
    return look_through(PLACES_OF_SEARCH[search]);
}

NvccLocation nvcc_find_for_clang(const char *root) {
    if (root && path_is_program(nvcc_under(root)))
        return nvcc_find_named(root, "the command");
    return look_through(CLANG_PLACES);
}

const char *nvcc_search_text(NvccSearch search) {
    Strings names = {0};
    for (const NvccPlace *place = PLACES_OF_SEARCH[search]; place->name; place++)
        if (place->kind != PLACE_SYSTEM_PREFIX)
            VEC_PUSH(names, name_of_nvcc_place(place));
    return strings_sentence(names, "or", names.count);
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
    for (const NvccPlace *place = EVERY_VARIABLE; place->name; place++)
        add_location(&all, look_in(place));
    FOR_EACH (folder, site_packages)
        add_roots(&all, folder_find(path_join(*folder, "nvidia"), "cu"), "pip");
    if (system_kind() == SYSTEM_WINDOWS) {
        add_roots(&all, usual_roots(), usual_folder_name());
        return all;
    }
    add_roots(&all, folder_find(system_path("/usr/local"), "cuda"), "/usr/local");
    add_roots(&all, folder_find(system_path("/opt"), "cuda"), "/opt");
    return all;
}
