#include "archive/zlib.h"

#include "base/arena.h"
#include "base/text.h"

static Zlib zlib;
static const char *load_error;

static void load(void) {
    Zlib *api = &zlib;
    const LibrarySymbol symbols[] = {ZLIB_FUNCTIONS(LIBRARY_SYMBOL)};
    void *library = library_open("libz.so.1", &load_error);
    if (library && library_bind(library, symbols, COUNT_OF(symbols)))
        load_error = "libz.so.1 lacks a symbol";
}

const Zlib *zlib_load(Fault *fault) {
    static bool tried;
    arena_load_once(&tried, load);
    if (!load_error)
        return &zlib;
    fault_set(fault, FAULT_LACKS_LIBRARY,
              text_format("cannot be unpacked without zlib: %s", load_error),
              "install zlib1g (Debian, Ubuntu) or zlib (RHEL, Fedora, conda)");
    return NULL;
}
