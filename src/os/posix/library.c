#include "os/library.h"

#include "os/file.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LARGEST_COPY = 64 << 20 };

void *library_open(const char *name, const char **error) {
    void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        *error = text_format("%s", dlerror());
    return library;
}

// The loader answers a bare name with a loaded library of that SONAME before it searches. So this
// loads a copy in memory whose SONAME is cut after ".so".
void library_open_as_unversioned(const char *path) {
    const char *soname = strrchr(path, '/') + 1, *error;
    Buffer copy = {0};
    int fd = (int)syscall(SYS_memfd_create, soname, 0);
    char *found = fd >= 0 && file_read(path, LARGEST_COPY, &copy)
                      ? memmem(copy.data, copy.size, soname, strlen(soname) + 1)
                      : NULL;
    if (!found)
        return;
    strstr(found, ".so")[strlen(".so")] = 0;
    if (fd_write_all(fd, copy.data, copy.size))
        library_open(text_format("/proc/self/fd/%d", fd), &error);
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
    return dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
}
