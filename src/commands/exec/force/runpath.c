#include "commands/exec/force/runpath.h"

#include "os/bytes.h"
#include "os/file.h"
#include "read/binary/host/elf_file.h"
#include "read/compiles/build_names.h"

enum { MOST_NAMED = 3 };

// Where the file keeps the names of its libraries and their folders.
typedef struct {
    size_t start;
    size_t size;
} StringTable;

static bool holds_text(Blob blob, const char *text) {
    unsigned char *bytes = blob_load(blob);
    bool holds = bytes && bytes_find(bytes, (size_t)blob.size, text, strlen(text));
    free(bytes);
    return holds;
}

// The table is empty unless it names the folder.
static StringTable find_table_naming(const char *path, const char *folder) {
    StringTable table = {0};
    File *file = file_open(path);
    FileInfo info;
    if (!file || !file_info(file, &info)) {
        file_close(file);
        return table;
    }
    Damage damage = {0};
    ElfFile elf;
    if (elf_open(&elf, blob_in_file(file, info.size), &damage)) {
        const ElfSection *strings = elf_find_section(&elf, ".dynstr");
        if (strings && holds_text(strings->bytes, folder))
            table = (StringTable){(size_t)strings->bytes.start, (size_t)strings->bytes.size};
    }
    elf_close(&elf);
    file_close(file);
    return table;
}

// No string grows, so each stays at its offset, with NULs after it.
static bool unmask_file(const char *path, StringTable table, const Shim *shim) {
    Buffer contents = {0};
    if (!file_read(path, SIZE_MAX, &contents) || contents.size < table.start + table.size)
        return false;
    size_t at = table.start;
    while (at < table.start + table.size) {
        char *string = contents.data + at;
        size_t size = strlen(string);
        if (strstr(string, shim->folder)) {
            const char *unmasked = shim_unmask(shim, string);
            memset(string, 0, size);
            memcpy(string, unmasked, size_min(strlen(unmasked) + 1, size));
        }
        at += size + 1;
    }
    return file_replace(path, &contents, FILE_PROGRAM);
}

// CMake replaces the path of its own build folder when it installs, and fails if that has changed.
static bool is_in_cmake_folder(const char *path) {
    for (const char *folder = path_parent(path); strlen(folder) < strlen(path);
         folder = path_parent(folder)) {
        if (path_exists(path_join(folder, "CMakeCache.txt")))
            return true;
        path = folder;
    }
    return false;
}

static void report_left(const char *path, const Shim *shim, Diagnostics *diags) {
    Diagnostic *warning =
        diag_add(diags, "runpath-in-cache", "it looks for libraries in %s", shim->folder);
    warning->place = path;
    warning->fix = text_format("give the build %s as the toolkit's folder", shim->root);
}

void runpath_unmask(const Built *built, const Shim *shim, Diagnostics *diags) {
    FOR_EACH (member, built->masked_members)
        report_left(*member, shim, diags);
    Strings restored = {0};
    FOR_EACH (path, built->written) {
        if (name_is(NAME_OBJECT, path_name(*path)))
            continue;
        StringTable table = find_table_naming(*path, shim->folder);
        if (!table.size)
            continue;
        if (!is_in_cmake_folder(*path) && unmask_file(*path, table, shim))
            strings_add_unique(&restored, path_name(*path));
        else
            report_left(*path, shim, diags);
    }
    if (restored.count)
        diag_add(diags, "runpath-restored", "put %s in place of the stand-in in the RUNPATH of %s",
                 shim->root, strings_sentence(restored, "and", MOST_NAMED));
}
