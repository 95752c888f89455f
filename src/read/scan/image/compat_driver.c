#include "read/scan/image/image.h"

#include "base/arena.h"
#include "core/inventory/yaml_tree.h"
#include "read/binary/host/elf_file.h"
#include "read/scan/loader/root.h"

#define COMPAT_NAME_START "libcuda.so."

enum { LARGEST_COMPAT_NOTE = 64 << 10 };

bool compat_driver_has_name(const char *name) {
    const char *version = text_after(name, COMPAT_NAME_START);
    return version && strchr(version, '.');
}

// A header and the owner's name stand before the JSON, and padding after it.
static const char *json_in_note(Blob note) {
    enum { HEADER_SIZE = 12 };
    if (note.size < HEADER_SIZE || note.size > LARGEST_COMPAT_NOTE)
        return NULL;
    char *bytes = arena_alloc(note.size + 1);
    if (!blob_read(note, 0, bytes, note.size))
        return NULL;
    return memchr(bytes + HEADER_SIZE, '{', note.size - HEADER_SIZE);
}

const char *compat_driver_note(Blob library) {
    ElfFile elf;
    Damage damage = {0};
    const char *json = NULL;
    if (elf_open(&elf, library, &damage)) {
        const ElfSection *section = elf_find_section(&elf, ".note.cuda.fwd_compatibility");
        if (section)
            json = json_in_note(section->bytes);
    }
    elf_close(&elf);
    return json;
}

// The hook takes these keys in any letter case.
static void read_compat_note(const char *json, CompatDriver *compat) {
    const char *why = NULL;
    const YamlNode *note = json_text_read("note", json, &why);
    if (!note || note->kind != NODE_MAPPING)
        return;
    FOR_EACH (field, note->entries) {
        if (text_equal_nocase(field->key->text, "CUDA version") && field->value->text)
            version_parse(field->value->text, &compat->cuda);
        if (!text_equal_nocase(field->key->text, "driver"))
            continue;
        FOR_EACH (item, field->value->entries) {
            int branch = 0;
            if (item->value->text && text_to_number(item->value->text, &branch))
                VEC_PUSH(compat->host_branches, branch);
        }
    }
}

static CompatDriver compat_driver_in(FileSystemRoot *root, const char *folder,
                                     const ScanOrigin *origin) {
    CompatDriver compat = {0};
    Strings libraries = {0};
    Strings names = root_list(root, folder);
    FOR_EACH (name, names)
        if (compat_driver_has_name(*name))
            VEC_PUSH(libraries, *name);
    if (libraries.count != 1)
        return compat;
    RootFile file;
    if (!root_find_file(root, path_join(folder, libraries.items[0]), origin, &file))
        return compat;
    compat.driver = text_after(libraries.items[0], COMPAT_NAME_START);
    if (file.examined && file.examined->compat_note)
        read_compat_note(file.examined->compat_note, &compat);
    return compat;
}

void compat_drivers_find(FileSystemRoot *root, const ScanOrigin *origin, ImageFacts *image) {
    image->compat = compat_driver_in(root, "/usr/local/cuda/compat", origin);
    image->tested_compat = compat_driver_in(root, "/usr/local/cuda/compat/lib.real", origin);
    image->orin_compat = compat_driver_in(root, "/usr/local/cuda/compat_orin", origin);
}
