#include "base/library.h"

#include "base/text.h"

#include <dlfcn.h>
#include <link.h>

void *library_open(const char *name, const char **error) {
    void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        *error = text_format("%s", dlerror());
    return library;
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
