#include "read/binary/kernels/names.h"

#include "base/text.h"
#include "os/library.h"

enum { LONGEST_SHOWN_NAME = 300 };
// Each reference to an earlier part of a mangled name can double what the name expands to, and each
// parameter pack multiplies it. The runtime has no limit on time or memory of its own.
enum { LONGEST_DEMANGLED = 1024, MOST_BACK_REFERENCES = 10, MOST_PACK_EXPANSIONS = 2 };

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
static const char *without_static_prefix(const char *name) {
    const char *rest = text_after(name, "__nv_static_");
    int length;
    if (!rest || !text_scan_number(&rest, &length))
        return name;
    size_t skipped = (size_t)length + strlen("__");
    return strlen(rest) <= skipped ? name : rest + skipped;
}

const char *name_for_showing(const char *name) {
    size_t size = strlen(name);
    if (size > LONGEST_SHOWN_NAME)
        name = text_format("%.*s...", LONGEST_SHOWN_NAME, name);
    return text_copy(text_printable(name));
}

// What merely looks like a reference inside an identifier counts too.
static bool expands_within_bounds(const char *mangled) {
    size_t references = 0;
    size_t packs = 0;
    if (strlen(mangled) > LONGEST_DEMANGLED)
        return false;
    for (const char *at = mangled; *at; at++) {
        if (is_one_of(*at, "ST") &&
            at[1 + strspn(at + 1, DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZ")] == '_')
            references++;
        if (text_starts(at, "Dp") || text_starts(at, "sp"))
            packs++;
    }
    return references <= MOST_BACK_REFERENCES && packs <= MOST_PACK_EXPANSIONS;
}

// Gives "ops::scale<...>" for _ZN3ops5scaleIfEEvPT_, where each identifier follows its length.
static const char *name_without_arguments(const char *mangled) {
    const char *cursor = mangled + strlen("_Z");
    bool is_nested = *cursor == 'N';
    cursor += strspn(cursor, "NL");
    Buffer name = {0};
    int length;
    while ((is_nested || !name.size) && text_scan_number(&cursor, &length)) {
        if (memchr(cursor, '\0', size_min((size_t)length, strlen(cursor) + 1)))
            return mangled;
        buffer_add_item(&name, "::", text_slice(cursor, (size_t)length));
        cursor += length;
    }
    if (!name.size)
        return mangled;
    buffer_add(&name, *cursor == 'I' ? "<...>" : "(...)");
    return buffer_text(&name);
}

const char *demangle(const char *name) {
    name = without_static_prefix(name);
    // The runtime would take a plain name such as "f" for a type.
    if (!text_starts(name, "_Z") || !find_demangler())
        return name_for_showing(name);
    if (!expands_within_bounds(name))
        return name_for_showing(name_without_arguments(name));
    int status;
    char *plain = find_demangler()(name, NULL, NULL, &status);
    const char *shown = name_for_showing(text_or(plain, name));
    free(plain);
    return shown;
}
