#include "probe/system.h"

#include "os/file.h"
#include "os/library.h"
#include "os/machine.h"

enum { FIRST_NAMED_BY_MAJOR = 12 };

const char *system_path(const char *path) {
    return text_format("%s%s", text_or(env_get("GPUARCH_SYSROOT"), ""), path);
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

void *system_open_driver_library(DriverLibrary which, const char **error) {
    static const char *const NAMES[] = {
        [DRIVER_LIBRARY_NVML] = "libnvidia-ml.so.1", [DRIVER_LIBRARY_CUDA] = "libcuda.so.1"};
    void *library = library_open(NAMES[which], error);
    const char *in_wsl = path_join(system_path("/usr/lib/wsl/lib"), NAMES[which]);
    if (!library && path_exists(in_wsl))
        return library_open(in_wsl, error);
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
static Strings library_folders(const char *root, const char *stem) {
    const char *multiarch = text_format("%s-linux-gnu", machine_cpu());
    Strings folders = text_words("lib64 lib", " ");
    VEC_PUSH(folders, path_join("lib", multiarch));
    VEC_PUSH(folders, path_join("..", multiarch));
    Strings targets = target_folders();
    FOR_EACH (target, targets)
        VEC_PUSH(folders, path_join(*target, "lib"));
    if (text_equal(stem, "cudart"))
        VEC_PUSH(folders, "../cuda_runtime/lib");
    else
        VEC_PUSH(folders, "../cuda_nvrtc/lib");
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

const char *system_library_name(Version toolkit, const char *stem) {
    Version version = version_in_name(toolkit, stem);
    if (version.major >= FIRST_NAMED_BY_MAJOR)
        return text_format("lib%s.so.%d", stem, version.major);
    return text_format("lib%s.so.%d.%d", stem, version.major, version.minor);
}

const char *system_nvrtc_builtins(const char *nvrtc, Version version) {
    return text_format("%s/libnvrtc-builtins.so.%s", path_parent(nvrtc), version_text(version));
}

const char *system_toolkit_library(const Toolkit *toolkit, const char *stem) {
    if (!toolkit->root)
        return NULL;
    Strings folders = library_folders(toolkit->root, stem);
    const char *name = system_library_name(toolkit->version, stem);
    FOR_EACH (folder, folders)
        if (path_exists(path_join(*folder, name)))
            return path_join(*folder, name);
    FOR_EACH (folder, folders) {
        Strings others = folder_find(*folder, text_format("lib%s.so", stem));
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
    if (!found.count) // Debian keeps them with every other header.
        VEC_PUSH(found, "/usr/include");
    return found;
}
