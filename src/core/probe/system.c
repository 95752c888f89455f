#include "core/probe/system.h"

#include <inttypes.h>

#include "os/env.h"
#include "os/file.h"
#include "os/library.h"
#include "os/machine.h"
#include "os/path.h"
#include "os/process.h"

enum { FIRST_NAMED_BY_MAJOR = 12 };

// An entry is a line with the checksum of the rest, a heading with the key, and then the value.
enum { CHECKSUM_LINE_SIZE = 17 };

const char *system_path(const char *path) {
    return text_format("%s%s", text_or(env_get("GPUARCH_SYSROOT"), ""), path);
}

// Where Windows installs programs.
static const char *system_program_files(void) {
    return path_absolute(text_or(env_get("ProgramFiles"), "C:/Program Files"));
}

// The number's place in the line differs between the open and the closed module.
Driver system_kernel_driver(void) {
    const char *text = text_or(file_text(system_path("/proc/driver/nvidia/version")), "");
    Strings words = text_words(text_until(text, "\n"), BLANKS);
    Driver driver = {0};
    FOR_EACH (word, words)
        if (strchr(*word, '.') && driver_parse(*word, &driver))
            break;
    return driver;
}

static const struct {
    const char *on_linux;
    const char *on_windows;
} DRIVER_LIBRARIES[] = {
    [DRIVER_LIBRARY_NVML] = {"libnvidia-ml.so.1", "nvml.dll"},
    [DRIVER_LIBRARY_CUDA] = {"libcuda.so.1", "nvcuda.dll"},
};

void *system_open_driver_library(DriverLibrary which, const char **error) {
    const char *name = DRIVER_LIBRARIES[which].on_linux;
    const char *other_folder = system_path("/usr/lib/wsl/lib");
    if (system_kind() == SYSTEM_WINDOWS) {
        name = DRIVER_LIBRARIES[which].on_windows;
        other_folder = path_join(system_program_files(), "NVIDIA Corporation/NVSMI");
    }
    void *library = library_open(name, error);
    const char *other = path_join(other_folder, name);
    if (!library && path_exists(other))
        return library_open(other, error);
    return library;
}

bool system_is_stub(const char *library) {
    return strstr(library, "/stubs/") || strstr(text_or(path_real(library), ""), "/stubs/");
}

// The folders of a toolkit that hold the files for this processor.
static Strings target_folders(void) {
    if (text_equal(machine_cpu(), "aarch64"))
        return text_words("targets/sbsa-linux targets/aarch64-linux", " ");
    return text_words("targets/x86_64-linux", " ");
}

// NVIDIA's layout, conda's, Debian's (whose root is /usr/lib/nvidia-cuda-toolkit) and pip's.
static Strings linux_library_folders(void) {
    const char *multiarch = text_format("%s-linux-gnu", machine_cpu());
    Strings folders = text_words("lib64 lib", " ");
    VEC_PUSH(folders, path_join("lib", multiarch));
    VEC_PUSH(folders, path_join("..", multiarch));
    Strings targets = target_folders();
    FOR_EACH (target, targets)
        VEC_PUSH(folders, path_join(*target, "lib"));
    return folders;
}

// Until CUDA 13 the DLLs are in bin itself. Then the installer and pip each name a folder in it.
static Strings windows_library_folders(void) {
    if (text_equal(machine_cpu(), "aarch64"))
        return text_words("bin/arm64 bin", " ");
    return text_words("bin/x64 bin/x86_64 bin", " ");
}

static Strings library_folders(const char *root, const char *stem) {
    // Until CUDA 13, each of pip's packages has a folder of its own beside nvcc's.
    const char *package = text_equal(stem, "cudart") ? "../cuda_runtime" : "../cuda_nvrtc";
    Strings folders;
    if (system_kind() == SYSTEM_WINDOWS) {
        folders = windows_library_folders();
        VEC_PUSH(folders, path_join(package, "bin"));
    } else {
        folders = linux_library_folders();
        VEC_PUSH(folders, path_join(package, "lib"));
    }
    FOR_EACH (folder, folders)
        *folder = path_join(root, *folder);
    return folders;
}

// From CUDA 11 on, a library keeps its name through the minor releases: the runtime from 11.0, and
// NVRTC from 11.2.
static Version version_in_name(Version toolkit, const char *stem) {
    const Version first_stable_nvrtc = {11, 2};
    if (toolkit.major > first_stable_nvrtc.major)
        return (Version){toolkit.major, 0};
    if (toolkit.major < first_stable_nvrtc.major)
        return toolkit;
    if (text_equal(stem, "cudart"))
        return (Version){toolkit.major, 0};
    if (version_compare(toolkit, first_stable_nvrtc) > 0)
        return first_stable_nvrtc;
    return toolkit;
}

// cudart64_110.dll, cudart64_12.dll, nvrtc64_112_0.dll, nvrtc64_130_0.dll.
static const char *windows_library_name(Version version, const char *stem) {
    if (text_equal(stem, "nvrtc"))
        return text_format("nvrtc64_%d%d_0.dll", version.major, version.minor);
    if (version.major >= FIRST_NAMED_BY_MAJOR)
        return text_format("%s64_%d.dll", stem, version.major);
    return text_format("%s64_%d%d.dll", stem, version.major, version.minor);
}

// How the name of any version of the library starts.
static const char *name_start(const char *stem) {
    if (system_kind() == SYSTEM_WINDOWS)
        return text_format("%s64_", stem);
    return text_format("lib%s.so", stem);
}

const char *system_library_name(Version toolkit, const char *stem) {
    Version version = version_in_name(toolkit, stem);
    if (system_kind() == SYSTEM_WINDOWS)
        return library_locate(windows_library_name(version, stem));
    if (version.major >= FIRST_NAMED_BY_MAJOR)
        return text_format("lib%s.so.%d", stem, version.major);
    return text_format("lib%s.so.%d.%d", stem, version.major, version.minor);
}

const char *system_nvrtc_builtins(const char *nvrtc, Version version) {
    if (system_kind() == SYSTEM_WINDOWS)
        return text_format("%s/nvrtc-builtins64_%d%d.dll", path_parent(nvrtc), version.major,
                           version.minor);
    return text_format("%s/libnvrtc-builtins.so.%s", path_parent(nvrtc), version_text(version));
}

// The toolkit's own "nvrtc" or "cudart", else another version in its folders, else NULL.
static const char *system_toolkit_library(const Toolkit *toolkit, const char *stem) {
    if (!toolkit->root)
        return NULL;
    Strings folders = library_folders(toolkit->root, stem);
    const char *name = path_name(system_library_name(toolkit->version, stem));
    FOR_EACH (folder, folders)
        if (path_exists(path_join(*folder, name)))
            return path_join(*folder, name);
    FOR_EACH (folder, folders) {
        Strings others = folder_find(*folder, name_start(stem));
        if (others.count)
            return others.items[0];
    }
    return NULL;
}

const char *system_library_to_load(const Toolkit *toolkit, const char *stem) {
    return text_or(system_toolkit_library(toolkit, stem),
                   system_library_name(toolkit->version, stem));
}

Strings system_toolkit_includes(const Toolkit *toolkit) {
    Strings bases = text_words(". ../cuda_runtime", " ");
    strings_add_all(&bases, target_folders());
    Strings found = {0};
    FOR_EACH (base, bases) {
        const char *folder = path_real(path_join(path_join(toolkit->root, *base), "include"));
        if (!folder)
            continue;
        strings_add_unique(&found, folder);
        if (path_exists(path_join(folder, "cccl")))
            strings_add_unique(&found, path_join(folder, "cccl"));
    }
    if (!found.count && system_kind() == SYSTEM_LINUX) // Debian keeps them with every other header.
        VEC_PUSH(found, "/usr/include");
    return found;
}

const char *cache_folder(void) {
    const char *chosen = env_get("GPUARCH_CACHE_DIR");
    if (chosen)
        return path_absolute(chosen);
    const char *caches = folder_for_caches();
    if (!caches)
        return NULL;
    return path_join(caches, "gpuarch");
}

static const char *hash_text(const char *text) {
    return text_format("%016" PRIx64, bytes_hash(text, strlen(text)));
}

static const char *heading_of(const char *key) {
    return text_format("gpuarch " GPUARCH_VERSION " %zu\n%s\n", strlen(key), key);
}

const char *cache_get(const char *key) {
    const char *folder = cache_folder();
    if (!folder)
        return NULL;
    const char *heading = heading_of(key);
    const char *entry = file_text(path_join(folder, hash_text(heading)));
    if (!entry || strlen(entry) < CHECKSUM_LINE_SIZE)
        return NULL;
    const char *body = entry + CHECKSUM_LINE_SIZE;
    if (!text_starts(entry, hash_text(body)))
        return NULL;
    return text_after(body, heading);
}

void cache_put(const char *key, const char *value) {
    const char *folder = cache_folder();
    if (!folder || !folder_create(folder))
        return;
    const char *heading = heading_of(key);
    const char *body = text_format("%s%s", heading, value);
    Buffer entry = {0};
    buffer_printf(&entry, "%s\n%s", hash_text(body), body);
    file_replace(path_join(folder, hash_text(heading)), &entry, FILE_DISPOSABLE);
}
