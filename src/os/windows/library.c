// A DLL is loaded by its full path or from System32, and never from the current folder.
#include "os/library.h"

#include "os/env.h"
#include "os/process.h"
#include "os/windows/win32.h"

enum { LONGEST_PATH = 32768 };

static void *load(const char *name, const char **error) {
    // This also binds the DLLs that a library opens for itself.
    SetDefaultDllDirectories(LOAD_LIBRARY_SEARCH_SYSTEM32);
    HMODULE library;
    if (path_has_folder(name))
        library = LoadLibraryExW(wide_path(name), NULL,
                                 LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_SYSTEM32);
    else
        library = LoadLibraryExW(wide_text(name), NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    if (!library)
        *error = text_format("%s: %s", name, last_error_text());
    return library;
}

const char *library_locate(const char *name) {
    Strings folders = env_list("PATH");
    FOR_EACH (folder, folders) {
        const char *path = path_join(*folder, name);
        if (path_is_absolute(path) && path_is_file(path))
            return path;
    }
    return name;
}

// Windows has a libarchive of its own for tar.exe, but one that the user installed has more codecs.
static void *open_libarchive(const char **error) {
    const char *beside = path_join(path_parent(process_own_path()), "archive.dll");
    const char *candidates[] = {beside, library_locate("archive.dll"), "archiveint.dll"};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        const char *ignored;
        void *library = load(candidates[i], &ignored);
        if (library)
            return library;
    }
    *error =
        "there is no archive.dll beside gpuarch.exe or on PATH, and no archiveint.dll in System32";
    return NULL;
}

void *library_open(const char *name, const char **error) {
    if (text_is_among(name, GPUARCH_BUNDLED))
        return GetModuleHandleW(NULL);
    if (text_equal(name, "archive.dll"))
        return open_libarchive(error);
    return load(name, error);
}

// Every DLL has its version in the name by which it is opened.
void library_open_as_unversioned(const char *path) {
    const char *ignored;
    load(path, &ignored);
}

const char *library_bind(void *library, const LibrarySymbol *symbols, size_t count) {
    for (size_t i = 0; i < count; i++) {
        FARPROC address = GetProcAddress(library, symbols[i].name);
        if (!address && symbols[i].required)
            return symbols[i].name;
        memcpy(symbols[i].slot, &address, sizeof address);
    }
    return NULL;
}

const char *library_path(void *library) {
    wchar_t path[LONGEST_PATH] = L"";
    GetModuleFileNameW(library, path, LONGEST_PATH);
    return narrow_path(path);
}
