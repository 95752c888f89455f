#include "commands/exec/force/runpath_edit.h"

#include "change/file_change.h"
#include "commands/exec/force/folder.h"
#include "read/binary/host/elf_file.h"
#include "read/binary/host/linkage.h"

// An entry of the dynamic section, and the tags of those that list folders.
enum { DYNAMIC_ENTRY_VALUE = 8, DYNAMIC_ENTRY_SIZE = 16 };
enum { DYNAMIC_TAG_RPATH = 15, DYNAMIC_TAG_RUNPATH = 29 };
enum { RUNPATH_COPY_BLOCK = 64 << 10 };

static const char *search_list_of(const Linkage *linkage) {
    return text_format("%s:%s", text_or(linkage->rpath, ""), text_or(linkage->runpath, ""));
}

bool runpath_names_stand_in(Blob file, const StandIn *stand_in) {
    Linkage linkage;
    return binary_linkage(file, BINARY_ELF, &linkage) &&
           strstr(search_list_of(&linkage), stand_in->folder);
}

static bool copy_linked_file(Blob old, File *copy) {
    unsigned char block[RUNPATH_COPY_BLOCK];
    for (uint64_t at = 0; at < old.size; at += sizeof block) {
        size_t size = blob_read_some(old, at, block, sizeof block);
        if (!size || !file_write_at(copy, at, block, size))
            return false;
    }
    return true;
}

// The linker stores a name inside a longer string that ends with it: `N` inside "...:$ORIGIN". So
// the new list ends where the old one did, which keeps every such name, and the entry is moved to
// its later start. No name reaches into the folder, unless the list ends with the folder itself.
static bool write_unmasked_list(File *copy, Blob strings, const char *list, uint64_t list_offset,
                                uint64_t entry_place, const StandIn *stand_in) {
    if (text_ends(list, stand_in->folder) || text_ends(list, stand_in_path_folder(stand_in)))
        return false;
    const char *unmasked = stand_in_unmask(stand_in, list);
    size_t saved = strlen(list) - strlen(unmasked);
    Buffer bytes = {0};
    while (bytes.size < saved)
        buffer_add_char(&bytes, '\0');
    buffer_add(&bytes, unmasked);
    unsigned char value[sizeof(uint64_t)];
    write_u64(value, list_offset + saved);
    return file_write_at(copy, strings.start + list_offset, bytes.data, bytes.size) &&
           file_write_at(copy, entry_place + DYNAMIC_ENTRY_VALUE, value, sizeof value);
}

static bool write_unmasked_lists(File *copy, Blob dynamic, Blob strings, const StandIn *stand_in) {
    char *texts = (char *)blob_load(strings);
    bool written = texts != NULL;
    unsigned char entry[DYNAMIC_ENTRY_SIZE];
    for (uint64_t at = 0; written && blob_read(dynamic, at, entry, sizeof entry);
         at += sizeof entry) {
        uint64_t tag = read_u64(entry);
        uint64_t offset = read_u64(entry + DYNAMIC_ENTRY_VALUE);
        bool lists_folders = tag == DYNAMIC_TAG_RPATH || tag == DYNAMIC_TAG_RUNPATH;
        if (lists_folders && offset < strings.size && strstr(texts + offset, stand_in->folder))
            written = write_unmasked_list(copy, strings, texts + offset, offset, dynamic.start + at,
                                          stand_in);
    }
    free(texts);
    return written;
}

static bool write_unmasked_file(Blob old, File *copy, const StandIn *stand_in) {
    Damage damage = {0};
    ElfFile elf;
    bool written = false;
    if (elf_open(&elf, old, &damage)) {
        const ElfSection *dynamic = elf_find_section(&elf, ".dynamic");
        const ElfSection *strings = elf_find_section(&elf, ".dynstr");
        written = dynamic && strings && copy_linked_file(old, copy) &&
                  write_unmasked_lists(copy, dynamic->bytes, strings->bytes, stand_in);
    }
    elf_close(&elf);
    return written;
}

// Reads both files as the loader would. They must differ in the folder alone.
static bool reads_back_unmasked(Blob old, Blob copy, const StandIn *stand_in) {
    Linkage before;
    Linkage after;
    if (!binary_linkage(old, BINARY_ELF, &before) || !binary_linkage(copy, BINARY_ELF, &after))
        return false;
    return text_equal(stand_in_unmask(stand_in, search_list_of(&before)), search_list_of(&after)) &&
           text_equal(strings_join(before.needed, ":"), strings_join(after.needed, ":")) &&
           text_equal(before.soname, after.soname);
}

static const char *restore_in_change(FileChange *change, const StandIn *stand_in) {
    if (change->has_other_names)
        return "it has hard links outside this build";
    File *copy = change_start_writing(change);
    if (!copy)
        return change->trouble;
    if (!write_unmasked_file(change->old, copy, stand_in) ||
        !reads_back_unmasked(change->old, blob_in_file(copy, change->old.size), stand_in))
        return "its RUNPATH could not be changed safely";
    change_commit(change);
    return change->trouble;
}

const char *runpath_restore(Strings names, const StandIn *stand_in) {
    FileChange change;
    const char *why_not =
        change_open(&change, names) ? restore_in_change(&change, stand_in) : change.trouble;
    change_close(&change);
    return why_not;
}
