#include "os/library.h"

#include "os/file.h"
#include "os/posix/posix.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LARGEST_COPY = 64 << 20 };

const char *library_locate(const char *name) {
    return name;
}

void *library_open(const char *name, const char **error) {
    if (text_is_among(name, GPUARCH_BUNDLED))
        return dlopen(NULL, RTLD_LAZY);
    void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        *error = text_format("%s", dlerror());
    return library;
}

// The loader answers a bare name with a loaded library of that SONAME before it searches. So this
// loads a copy in memory whose SONAME is cut after ".so".
void library_open_as_unversioned(const char *path) {
    const char *soname = path_name(path);
    Buffer copy = {0};
    if (!file_read(path, LARGEST_COPY, &copy))
        return;
    char *found = memmem(copy.data, copy.size, soname, strlen(soname) + 1);
    if (!found)
        return;
    char *extension = strstr(found, ".so");
    extension[strlen(".so")] = '\0';
    int fd = (int)syscall(SYS_memfd_create, soname, 0);
    const char *ignored;
    if (fd >= 0 && file_write(&(File){fd}, copy.data, copy.size))
        library_open(text_format("/proc/self/fd/%d", fd), &ignored);
}

const char *library_bind(void *library, const LibrarySymbol *symbols, size_t count) {
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address && symbols[i].required)
            return symbols[i].name;
        memcpy(symbols[i].slot, &address, sizeof address);
    }
    return NULL;
}

const char *library_path(void *library) {
    struct link_map *map = NULL;
    return dlinfo(library, RTLD_DI_LINKMAP, &map) != 0 ? "" : map->l_name;
}
