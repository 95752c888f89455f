#include "commands/exec/evidence/built_files.h"

#include "commands/check/files/file_check.h"
#include "os/handle.h"
#include "read/binary/host/elf_file.h"
#include "read/compiles/build_names.h"
#include "read/scan/scan.h"

// The scan's remarks on files that hold no finished GPU code, of which any build has many.
static const char UNREMARKABLE[] = "no-gpu-code intermediate-code not-opened link-not-followed";

static BuiltFiles scan_one(const char *path, PieceKind kind, Diagnostics *diags) {
    Scan scan = {.diags = diags, .skips_libraries = true};
    scan_path(&scan, path);
    BuiltFiles files = {0};
    FOR_EACH (found, scan.found)
        VEC_PUSH(files, (BuiltFile){found->code, kind, found->runpath});
    return files;
}

// Returns false for a file that has been read before, by any of its names, or that is not there.
static bool mark_as_read(FileReader *reader, const char *path) {
    FileInfo info;
    if (!path_info(path, &info))
        return false;
    const char *key = file_identity_key(info.identity);
    if (map_get(&reader->read, key))
        return false;
    map_set(&reader->read, key, reader);
    return true;
}

void built_files_read_named(FileReader *reader, const char *path) {
    Diagnostics found = {0};
    BuiltFiles files = scan_one(path, PIECE_WRITTEN, &found);
    diag_merge(reader->diags, &found);
    if (!files.count && !diag_status(&found))
        diag_add(reader->diags, "nothing-built", "--built %s led to no GPU code", path)->fix =
            "name the file that holds the kernels, or its folder";
    mark_as_read(reader, path);
    FOR_EACH (file, files) {
        FileInfo info;
        if (path_info(file->code.path, &info) && info.changed_ns < reader->run->since)
            file->kind = PIECE_UP_TO_DATE;
        mark_as_read(reader, file->code.path);
    }
    built_files_keep(reader, files);
}

static bool is_elf(const char *path) {
    char start[sizeof ELF_MAGIC] = "";
    File *file = file_open(path);
    if (file)
        file_read_at(file, 0, start, strlen(ELF_MAGIC));
    file_close(file);
    return text_equal(start, ELF_MAGIC);
}

// A file with an ordinary name counts only as a program, and not as an archive to open.
BuiltFiles built_files_read(FileReader *reader, const char *path, PieceKind kind) {
    bool is_named_as_code = name_is(NAME_CODE, path_name(path));
    if (!mark_as_read(reader, path) || (!is_named_as_code && !is_elf(path)))
        return (BuiltFiles){0};
    Diagnostics all = {0};
    BuiltFiles files = scan_one(path, kind, &all);
    FOR_EACH (file, files)
        file->code.path = built_shown_path(reader->run, file->code.path);
    Diagnostics kept = {0};
    FOR_EACH (entry, all) {
        entry->place = built_shown_path(reader->run, text_or(entry->place, path));
        if (!text_is_among(entry->code, UNREMARKABLE))
            VEC_PUSH(kept, *entry);
    }
    diag_merge_about(reader->diags, &kept, "found-in-build");
    return files;
}

void built_files_keep(FileReader *reader, BuiltFiles files) {
    FOR_EACH (file, files)
        VEC_PUSH(reader->files, *file);
}

static const char *list_of(const Shape *shape) {
    return targets_text(codes_targets(shape->codes));
}

void built_file_add_lists(const BuiltFile *file, Map *lists) {
    FOR_EACH (shape, file->code.shapes)
        map_set(lists, list_of(shape), lists);
}

static size_t count_lists_among(const BuiltFile *file, const Map *lists) {
    size_t count = 0;
    FOR_EACH (shape, file->code.shapes)
        if (map_get(lists, list_of(shape)))
            count++;
    return count;
}

bool built_file_has_list_among(const BuiltFile *file, const Map *lists) {
    return count_lists_among(file, lists) > 0;
}

static bool is_object(const BuiltFile *file) {
    return name_is(NAME_OBJECT, path_name(file->code.path));
}

static bool is_per_target(const BuiltFile *file) {
    return name_is(NAME_PER_TARGET, path_name(file->code.path));
}

// An object whose targets turn up in a linked file is taken to be part of it. That file's verdict
// is the better one: an sm_90a object alone fails on an A100, but a program may pick it at run
// time.
void built_files_judge(const FileReader *reader, const Request *request, Built *built) {
    Map linked = {0};
    FOR_EACH (file, reader->files)
        if (!is_object(file) && !is_per_target(file))
            built_file_add_lists(file, &linked);
    Pieces pieces = {0};
    FOR_EACH (file, reader->files) {
        if (is_object(file) && count_lists_among(file, &linked) == file->code.shapes.count) {
            built->linked_objects++;
            continue;
        }
        FileCheck check = file_check(&file->code, request->fleet);
        file_check_require(&check, request->policy.required);
        Piece piece = {
            .name = file->code.path,
            .kind = file->kind,
            .targets = check.targets,
            .outcomes = check.outcomes,
            .toolkit = file->code.toolkit,
            .assumption = check.assumption,
            .is_per_target = is_per_target(file) || request->consumer.builds_alternatives,
        };
        VEC_PUSH(pieces, piece);
    }
    pieces_add_all(&built->pieces, pieces);
}
