#include "probe/system.h"

#include "os/file.h"
#include "os/library.h"

#include <sys/utsname.h>

const char *system_path(const char *path) {
    return env_get("GPUARCH_SYSROOT") ? text_format("%s%s", env_get("GPUARCH_SYSROOT"), path)
                                      : path;
}

const char *system_host_name(void) {
    struct utsname names;
    return uname(&names) == 0 ? text_copy(names.nodename) : "";
}

// The number's place in the line differs between the open and the closed module.
Driver system_kernel_driver(void) {
    const char *text = file_text(system_path("/proc/driver/nvidia/version"));
    Strings words = text_words(text ? text_until(text, "\n") : "", BLANKS);
    Driver driver = {0};
    FOR_EACH (word, words)
        if (strchr(*word, '.') && driver_parse(*word, &driver))
            break;
    return driver;
}

void *system_open_driver_library(const char *name, const char **error) {
    void *library = library_open(name, error);
    const char *in_wsl = path_join(system_path("/usr/lib/wsl/lib"), name);
    return library || !path_exists(in_wsl) ? library : library_open(in_wsl, error);
}

#ifdef __aarch64__
#define TARGET_FOLDERS "targets/sbsa-linux targets/aarch64-linux"
#define MULTIARCH "aarch64-linux-gnu"
#else
#define TARGET_FOLDERS "targets/x86_64-linux"
#define MULTIARCH "x86_64-linux-gnu"
#endif

// NVIDIA's layout, conda's, Debian's (whose root is /usr/lib/nvidia-cuda-toolkit) and pip's.
static Strings library_folders(const char *root, const char *stem) {
    Strings folders = text_words("lib64 lib lib/" MULTIARCH " ../" MULTIARCH, " ");
    Strings targets = text_words(TARGET_FOLDERS, " ");
    FOR_EACH (target, targets)
        VEC_PUSH(folders, path_join(*target, "lib"));
    VEC_PUSH(folders, text_equal(stem, "cudart") ? "../cuda_runtime/lib" : "../cuda_nvrtc/lib");
    FOR_EACH (folder, folders)
        *folder = path_join(root, *folder);
    return folders;
}

const char *system_library_name(Version toolkit, const char *stem) {
    if (toolkit.major >= 12)
        return text_format("lib%s.so.%d", stem, toolkit.major);
    if (toolkit.major == 11 && text_equal(stem, "cudart"))
        toolkit.minor = 0;
    else if (toolkit.major == 11 && toolkit.minor > 2)
        toolkit.minor = 2;
    return text_format("lib%s.so.%d.%d", stem, toolkit.major, toolkit.minor);
}

const char *system_toolkit_library(const Toolkit *toolkit, const char *stem) {
    Strings folders = toolkit->root ? library_folders(toolkit->root, stem) : (Strings){0};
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

Strings system_toolkit_includes(const Toolkit *toolkit) {
    Strings bases = text_words(". ../cuda_runtime " TARGET_FOLDERS, " "), found = {0};
    FOR_EACH (base, bases) {
        const char *folder = path_real(path_join(path_join(toolkit->root, *base), "include"));
        if (folder)
            strings_add_unique(&found, folder);
        if (folder && path_exists(path_join(folder, "cccl")))
            strings_add_unique(&found, path_join(folder, "cccl"));
    }
    if (!found.count) // Debian keeps them with every other header
        VEC_PUSH(found, "/usr/include");
    return found;
}

bool system_is_stub(const char *library) {
    const char *real = path_real(library);
    return strstr(library, "/stubs/") || (real && strstr(real, "/stubs/"));
}

const char *system_cpu(void) {
    struct utsname names;
    return uname(&names) == 0 ? text_copy(names.machine) : "";
}
