#include "binary/demangle.h"

#include "base/text.h"
#include "os/library.h"

typedef char *(*Demangler)(const char *name, char *buffer, size_t *size, int *status);

static Demangler find_demangler(void) {
    static Demangler demangler;
    static bool tried;
    if (tried)
        return demangler;
    tried = true;
    const char *error;
    void *library = library_open("libstdc++.so.6", &error);
    const LibrarySymbol symbol = {"__cxa_demangle", &demangler, true};
    if (library)
        library_bind(library, &symbol, 1);
    return demangler;
}

// Under -rdc, nvcc makes the name of a static kernel unique: "__nv_static_27__ID__Z1kPi", where
// the number is the length of what stands between it and the name.
static const char *without_prefix(const char *name) {
    const char *rest = text_after(name, "__nv_static_");
    int length;
    if (!rest || !text_scan_number(&rest, &length))
        return name;
    size_t skipped = (size_t)length + strlen("__");
    if (strlen(rest) <= skipped)
        return name;
    return rest + skipped;
}

const char *demangle(const char *name) {
    name = without_prefix(name);
    // The runtime would take a plain name such as "f" for a type.
    if (!text_starts(name, "_Z") || !find_demangler())
        return text_copy(name);
    int status;
    char *plain = find_demangler()(name, NULL, NULL, &status);
    const char *copy = text_copy(text_or(plain, name));
    free(plain);
    return copy;
}
