#include "commands/exec/force/shipped.h"

#include "commands/exec/force/runpath_edit.h"
#include "read/archive/members.h"
#include "read/binary/host/elf_file.h"

enum { MOST_MASKED_NAMED = 3, LARGEST_PACKAGE_DESCRIPTION = 1 << 20 };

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

// CMake and Meson replace the RUNPATH when they install, and fail if it is not the one they wrote.
static bool is_in_configured_folder(const char *path) {
    for (const char *folder = path_parent(path); strlen(folder) < strlen(path);
         folder = path_parent(folder)) {
        if (path_exists(path_join(folder, "CMakeCache.txt")) ||
            path_exists(path_join(folder, "meson-private")))
            return true;
        path = folder;
    }
    return false;
}

// A change of its mode or owner does not count.
static bool was_written_under(const Force *force, const char *path) {
    FileInfo info;
    return path_info(path, &info) && info.modified_ns >= force->started;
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

static void unmask_linked_file(const char *path, const Force *force, MaskedFiles *masked) {
    if (is_in_configured_folder(path)) {
        strings_add_unique(&masked->in_build_folder, path_name(path));
        return;
    }
    const char *why_not = "this command did not write it";
    if (was_written_under(force, path))
        why_not = runpath_restore(hard_links_among(masked->all_paths, path), &force->stand_in);
    if (!why_not) {
        strings_add_unique(&masked->restored, path_name(path));
        return;
    }
    VEC_PUSH(masked->shipped, path);
    VEC_PUSH(masked->reasons, text_format("%s was left as it is: %s", path_name(path), why_not));
}

static void unmask_built_file(const char *path, const Force *force, MaskedFiles *masked) {
    Contents contents;
    MaskedPlace place = MASKED_NOWHERE;
    if (contents_open_file(&contents, path)) {
        if (text_ends(path, ".whl"))
            look_into_wheel(&contents, path, &force->stand_in, masked);
        else
            place = find_stand_in_in(&contents, path, &force->stand_in);
    }
    contents_close(&contents);
    if (place == MASKED_IN_RUNPATH)
        unmask_linked_file(path, force, masked);
    else if (place == MASKED_IN_TEXT)
        VEC_PUSH(masked->shipped, path);
}

static const char *name_masked_files(Strings names) {
    return strings_sentence(names, "and", MOST_MASKED_NAMED);
}

void shipped_files_unmask(const Force *force, const ForcedBuild *build, Diagnostics *diags) {
    const StandIn *stand_in = &force->stand_in;
    Strings paths = {0};
    FOR_EACH (path, build->files)
        if (path_is_file(*path))
            VEC_PUSH(paths, text_or(path_real(*path), *path));
    strings_sort_unique(&paths);
    MaskedFiles masked = {.all_paths = paths};
    FOR_EACH (path, paths) {
        size_t shipped_before = masked.shipped.count;
        unmask_built_file(*path, force, &masked);
        if (masked.shipped.count > shipped_before && was_written_under(force, *path))
            VEC_PUSH(masked.to_remake, text_shell_quoted(*path));
    }

    if (masked.restored.count)
        diag_add(diags, "runpath-restored", "put %s in place of the stand-in in the RUNPATH of %s",
                 stand_in->root, name_masked_files(masked.restored));
    if (masked.in_build_folder.count)
        diag_add(diags, "runpath-in-cache",
                 "the RUNPATH of %s names %s, which is in your cache; install under `gpuarch exec "
                 "--force` too, which mends the installed copy",
                 name_masked_files(masked.in_build_folder), stand_in->folder);
    if (!masked.shipped.count)
        return;
    Diagnostic *entry = diag_add(
        diags, "stand-in-shipped",
        "%s would ship a path into your cache, %s; make that again with " REAL_HOME_VARIABLE
        "=1, which leaves CUDA_HOME at the toolkit",
        name_masked_files(masked.shipped), stand_in->folder);
    if (masked.reasons.count)
        entry->detail = strings_join(masked.reasons, "\n");
    if (build->again && masked.to_remake.count)
        entry->fix = text_format("rm %s && " REAL_HOME_VARIABLE "=1 %s",
                                 strings_join(masked.to_remake, " "), build->again);
}
