// Keeps the stand-in's folder, which is private and may be deleted, out of what a build ships.
// A build that links with the host compiler and -rpath $CUDA_HOME/lib64 puts it there.
#include "change/file_change.h"
#include "commands/exec/advice.h"
#include "commands/exec/force/force.h"
#include "read/archive/members.h"
#include "read/binary/host/elf_file.h"
#include "read/binary/host/linkage.h"
#include "read/compiles/build_names.h"

// An entry of the dynamic section, and the tags of those that list folders.
enum { DYNAMIC_ENTRY_VALUE = 8, DYNAMIC_ENTRY_SIZE = 16 };
enum { DYNAMIC_TAG_RPATH = 15, DYNAMIC_TAG_RUNPATH = 29 };
enum { RUNPATH_COPY_BLOCK = 64 << 10 };

static const char *search_list_of(const Linkage *linkage) {
    return text_format("%s:%s", text_or(linkage->rpath, ""), text_or(linkage->runpath, ""));
}

// Whether the file is a program or a library that looks for libraries in the stand-in's folder.
static bool runpath_names_stand_in(Blob file, const StandIn *stand_in) {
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

// `names` are the hard links of one file. Returns NULL when it is done, and otherwise why not.
static const char *runpath_restore(Strings names, const StandIn *stand_in) {
    FileChange change;
    const char *why_not =
        change_open(&change, names) ? restore_in_change(&change, stand_in) : change.trouble;
    change_close(&change);
    return why_not;
}

enum { LARGEST_PACKAGE_DESCRIPTION = 1 << 20 };

// The endings of files that tell other builds where a library and its toolkit are.
static const char *const PACKAGE_DESCRIPTIONS[] = {
    ".pc", ".la", "-config", "config.cmake", "targets.cmake",
};

// The files that name the stand-in's folder, by what became of them.
typedef struct {
    Strings all_paths; // of the build's files, without symbolic links
    Strings restored;
    Strings in_build_folder; // left for CMake or Meson, which set the RUNPATH when they install
    Strings shipped;
    Strings reasons;   // why some of those could not be restored
    Strings to_remake; // the paths of those that this command wrote, quoted for the shell
} MaskedFiles;

typedef enum { MASKED_NOWHERE, MASKED_IN_RUNPATH, MASKED_IN_TEXT } MaskedPlace;

static bool describes_a_package(const char *name) {
    for (size_t i = 0; i < COUNT_OF(PACKAGE_DESCRIPTIONS); i++)
        if (text_ends_nocase(name, PACKAGE_DESCRIPTIONS[i]))
            return true;
    return false;
}

static MaskedPlace find_stand_in_in(Contents *contents, const char *name, const StandIn *stand_in) {
    Blob file;
    if (memcmp(contents->start, ELF_MAGIC, strlen(ELF_MAGIC)) == 0) {
        if (contents_as_blob(contents, &file) && runpath_names_stand_in(file, stand_in))
            return MASKED_IN_RUNPATH;
    } else if (describes_a_package(name) && contents->size <= LARGEST_PACKAGE_DESCRIPTION) {
        if (strstr(text_or(contents_text(contents), ""), stand_in->folder))
            return MASKED_IN_TEXT;
    }
    return MASKED_NOWHERE;
}

// A wheel that cannot be read is reported where its GPU code is judged.
static void look_into_wheel(Contents *wheel, const char *path, const StandIn *stand_in,
                            MaskedFiles *masked) {
    Blob archive;
    if (!contents_as_blob(wheel, &archive))
        return;
    Members *members = members_of_zip(archive);
    Member member;
    while (members_next(members, &member)) {
        Contents contents;
        if (members_open(members, &contents) && find_stand_in_in(&contents, member.name, stand_in))
            VEC_PUSH(masked->shipped, text_format("%s in %s", member.name, path_name(path)));
        contents_close(&contents);
    }
    members_close(members);
}

// A change of its mode or owner does not count.
static bool was_written_under(const ExecRun *build, const char *path) {
    FileInfo info;
    return path_info(path, &info) && info.modified_ns >= build->since;
}

static Strings hard_links_among(Strings paths, const char *path) {
    FileInfo info;
    Strings names = {0};
    VEC_PUSH(names, path);
    if (!path_info(path, &info) || info.link_count == 1)
        return names;
    FOR_EACH (other, paths)
        if (path_same_file(*other, path))
            strings_add_unique(&names, *other);
    return names;
}

static void unmask_linked_file(const char *path, const ExecRun *build, MaskedFiles *masked) {
    // CMake and Meson replace the RUNPATH when they install, and fail if it is not the one they
    // wrote.
    if (folder_above_with(path, "CMakeCache.txt") || folder_above_with(path, "meson-private")) {
        strings_add_unique(&masked->in_build_folder, path_name(path));
        return;
    }
    const char *why_not = "this command did not write it";
    if (was_written_under(build, path))
        why_not = runpath_restore(hard_links_among(masked->all_paths, path), &build->stand_in);
    if (!why_not) {
        strings_add_unique(&masked->restored, path_name(path));
        return;
    }
    VEC_PUSH(masked->shipped, path);
    VEC_PUSH(masked->reasons, text_format("%s was left as it is: %s", path_name(path), why_not));
}

static void unmask_built_file(const char *path, const ExecRun *build, MaskedFiles *masked) {
    Contents contents;
    MaskedPlace place = MASKED_NOWHERE;
    if (contents_open_file(&contents, path)) {
        if (text_ends(path, ".whl"))
            look_into_wheel(&contents, path, &build->stand_in, masked);
        else
            place = find_stand_in_in(&contents, path, &build->stand_in);
    }
    contents_close(&contents);
    if (place == MASKED_IN_RUNPATH)
        unmask_linked_file(path, build, masked);
    else if (place == MASKED_IN_TEXT)
        VEC_PUSH(masked->shipped, path);
}

void shipped_files_unmask(const ExecRun *build, Strings files, Diagnostics *diags) {
    const StandIn *stand_in = &build->stand_in;
    Strings paths = {0};
    FOR_EACH (path, files)
        if (path_is_file(*path))
            VEC_PUSH(paths, text_or(path_real(*path), *path));
    strings_sort_unique(&paths);
    MaskedFiles masked = {.all_paths = paths};
    FOR_EACH (path, paths) {
        size_t shipped_before = masked.shipped.count;
        unmask_built_file(*path, build, &masked);
        if (masked.shipped.count > shipped_before && was_written_under(build, *path))
            VEC_PUSH(masked.to_remake, text_shell_quoted(*path));
    }

    if (masked.restored.count)
        diag_add(diags, "runpath-restored", "put %s in place of the stand-in in the RUNPATH of %s",
                 stand_in->root, first_few_of(masked.restored));
    if (masked.in_build_folder.count)
        diag_add(diags, "runpath-in-cache",
                 "the RUNPATH of %s names %s, which is in your cache; install under `gpuarch exec "
                 "--force` too, which mends the installed copy",
                 first_few_of(masked.in_build_folder), stand_in->folder);
    if (!masked.shipped.count)
        return;
    Diagnostic *entry = diag_add(
        diags, "stand-in-shipped",
        "%s would ship a path into your cache, %s; make that again with " REAL_HOME_VARIABLE
        "=1, which leaves CUDA_HOME at the toolkit",
        first_few_of(masked.shipped), stand_in->folder);
    if (masked.reasons.count)
        entry->detail = strings_join(masked.reasons, "\n");
    if (masked.to_remake.count)
        entry->fix =
            text_format("rm %s && " REAL_HOME_VARIABLE "=1 %s", strings_join(masked.to_remake, " "),
                        advice_own_line(build->options, NULL));
}
